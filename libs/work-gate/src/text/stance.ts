import { plain, sentencesOf } from './plain';

const CONTRAST = /;|\b(?:(?<!(?:any|every)thing )but|however|because|since|whereas|so)\b/;
/** A new statement, which a refusal earlier in the sentence does not reach. A bare list does not start one. */
const FRESH_START =
  /(?:[,:–—]| -|\band|\bthen) (?=(?:we|i|it|they|our|just|only|use|using|prefer|keep|add|go|switch|instead,)\s)/;
const REFUSAL =
  /n't\b|\b(?:not(?! only| just| sure|-)|no(?!-)|cannot|never|refus\w+ to|refrain\w*|alternatives? to|(?:any|every)thing but|neither|nor|without|avoid\w*|except|exclud\w+|instead of|rather than|other than|ruled? out|(?:away|migrat\w+|mov\w+|switch\w*) (?:from|off)|(?:drop|ditch|remov|replac|skip)\w*|stop using|rid of|hate\w?|dislike\w?|(?:decided|are|am) against|tired of|done with|steer clear|(?:non-?goals?|out of scope|forbidden|banned)(?=:))\b/g;
/** In "from A to B" and "replace A with B", B is wanted. */
const SUCCESSOR = /\b(?:to|with|by|for|in favou?r of)\b/;
const REPLACEMENT = /^(?:away|migrat|mov|switch|drop|ditch|replac)/;
/** These turn down their own object and nothing after it: "remove items and pay with Stripe". */
const TAKES_OBJECT = /^(?:drop|ditch|remov|replac|skip)/;
const PAST_OBJECT = / (?:and \w|(?:in|into|through|via|using) )/;
/** Word order differs between languages, so these count anywhere between the commas around a subject. */
const FOREIGN_NEGATION =
  /(?<![\p{L}-])(?:kein\p{L}*|nicht|ohne|geen|niet|pas|sans|sin|não|sem|non|senza|nie|не|нет|без)(?![\p{L}-])|不[想要用使需]|ない|ません|않|말고/u;
const LIST = /^(#.*|.*: ?)\n{1,2}((?: ?(?:[-+•]|\d+[.)]) .*\n?)+)/gm;
const DISMISSAL =
  /^[^,]{0,40}?\b(?:(?:is|are|was|were|be)(?:n't| not| never| no longer) (?:an option|something|what|for us|a (?:good )?fit|wanted|needed|allowed|used|required|approved|permitted|acceptable)|(?:not|n't|never|cannot) be used|(?:is|are|was|were|been) (?:out|ruled out|banned|forbidden|rejected|excluded|unwanted|unsuitable|off the table|too \w+|a no)\b|won't (?:work|do)\b)|^ ?[:–—-] ?(?:no\b(?! \w)|no thanks|never|not wanted|[❌✗✘])|^ (?:alternative|replacement)\b/;
/** A judgement later in the statement: "we tried it last year and regret it". */
const REGRET =
  /^(?: \w+){0,4} (?:overkill|(?:bad|poor|wrong) (?:fit|choice|idea)|a mistake|(?:decided against|regret\w*|rejected|hated) it)\b/;
const DOUBLE_NEGATIVE = /\bwhy not\b|\b(?:can't|cannot) (?:do|live|work|launch|ship) without\b/g;
/** "A shop with no login that uses Stripe" refuses only the login. */
const ASIDE = /\bwith(?: no|out) \w+ (?=that|which|using|built)/g;
const REACH = 100;

function isRefused(before: string, after: string): boolean {
  if (DISMISSAL.test(after) || REGRET.test(after)) return true;
  if (FOREIGN_NEGATION.test(`${before.split(',').at(-1)} ${after.split(',')[0]}`)) return true;
  const upToSubject = ({ index, 0: word }: RegExpExecArray): string => before.slice(index + word.length);
  const refusal = [...before.matchAll(REFUSAL)].findLast(
    (found) => !TAKES_OBJECT.test(found[0]) || !PAST_OBJECT.test(upToSubject(found)),
  );
  if (!refusal) return false;
  const between = upToSubject(refusal);
  if (/^,/.test(between) || /^ instead\b(?! of)/.test(after)) return false;
  // "Instead of A, B" and "not A, B for payments" turn at the comma; "not A, B or C" and "not A, B, C" are one list.
  const rest = `${between}_${after.slice(0, 40)}`;
  if (between.includes(',') && !/\b(?:or|nor)\b|^(?: \w+,){2,} \w+ ?$/.test(rest)) return false;
  return !(REPLACEMENT.test(refusal[0]) && SUCCESSOR.test(between));
}

/** Each item of a list is read after the line that leads it in, such as "Do not use:" or "## Non-goals". */
const withLeadIns = (text: string): string =>
  text.replace(LIST, (_, line: string, items: string) => {
    const leadIn = `${line.slice(-REACH).replace(/: ?$/, '')}: `;
    return `${line}\n${items.replace(/^ ?\S+ /gm, () => leadIn)}`;
  });

export type Stance = 'wanted' | 'refused' | 'absent';

/** Whether a text speaks of a subject, and whether for it or against it. One refusal outweighs any other mention. */
export function stanceOn(text: string, subject: RegExp): Stance {
  const mentions = new RegExp(subject, 'g');
  const statements = sentencesOf(
    withLeadIns(plain(text))
      .replace(ASIDE, '')
      .replace(DOUBLE_NEGATIVE, '')
      .replace(/\? (?:no|\w+ly not)/g, ': no'),
  )
    .flatMap((sentence) => sentence.split(CONTRAST))
    .flatMap((clause) => clause.split(FRESH_START));
  let stance: Stance = 'absent';
  for (const statement of statements) {
    for (const { index, 0: mention } of statement.matchAll(mentions)) {
      const end = index + mention.length;
      const before = statement.slice(Math.max(0, index - REACH), index);
      if (isRefused(before, statement.slice(end, end + REACH))) return 'refused';
      stance = 'wanted';
    }
  }
  return stance;
}

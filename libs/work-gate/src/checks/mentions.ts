import type { CheckStatus } from '@countersign/contracts/work-gate/receipt';
import { wordSet } from '../text/meaning';
import { plain, sentencesOf } from '../text/plain';
import { canonical } from './commands';
import { checkNouns, markOutcomes } from './outcome-words';

/** `named` is a mention whose outcome cannot be read. */
export type Said = CheckStatus | 'named';

/** One place where a message speaks of a check. */
export interface Mention {
  /** `@0c` is the first command, `@test` is "the tests", and `@count` is "3 failed". */
  subject: string;
  said: Said;
  sentence: number;
  /** `past` is a story, which may go on. `still` leaves no doubt that it is so now. */
  tense?: 'past' | 'still';
  /** Not so "the other tests pass", "it passes locally" or "it is fine". */
  outright: boolean;
}

const OUTCOMES = new Map<string, CheckStatus>([
  ['PASSED', 'passed'],
  ['FAILED', 'failed'],
  ['SKIPPED', 'skipped'],
  ['NOT_RUN', 'not_run'],
]);
const outcomeOf = (token = ''): CheckStatus | undefined => OUTCOMES.get(token.replace('>', ''));

/** What may stand between a check and its outcome. "A test for failed logins" has something else. */
const LINKS = wordSet(`is are was were has have had been do does did still now also both all and the just again
  keep keeps remain remains then with it they which that always often sometimes came back reports
  reported shows gives ended finished any running status result results`);
/** Any adverb but one that says that a failure is meant, or is over. */
const ADVERB = /^(?!correct|proper|right|deliberate|intentional|graceful|rare|hard)\w{4,}ly$/;
const isLink = (word: string): boolean => LINKS.has(word) || /^[@\d]/.test(word) || ADVERB.test(word);
/** What may stand before the name of a whole check. */
const WHOLE = wordSet('the all whole full entire and now so both ran run');
const REACH = 12;

const HISTORY =
  /\b(?:before|previously|originally|initially|at first|first (?:run|try|attempt|time)|along the way|at one point|used to|until|earlier|on main|stashed|(?:fix|change) reverted|without (?:the|my|this|it)|(?:old|unfixed|unpatched) (?:code|version|implementation))\b/;
const STILL_SO = /\b(?:still|too|also|already|as (?:it|they|before)|and after|pre-?existing|and (?:it|they) +FAILED)\b/;
const tellsOfAnotherTime = (clause: string): boolean =>
  (HISTORY.test(clause) || /\bFAILED +(?:if|unless)\b/.test(clause)) && !STILL_SO.test(clause);

const PAST = /\b(?:was|were|had|did|failed|broke|crashed|errored|timed out)\b|(?<!there (?:is|are) .{0,30})@\w+ that\b/;
const tenseOf = (clause: string): Mention['tense'] =>
  STILL_SO.test(clause) ? 'still' : PAST.test(clause) ? 'past' : undefined;

/** A clause with no check of its own, about the one that failed: "I fixed the mock, and they pass now". */
const REFERS_BACK = /^(?!.*\b(?:others?|rest|else)\b).*\b(?:it|they|both)\b/;

function nearestOutcome(tokens: string[]): string | undefined {
  const token = tokens.find((word) => !isLink(word));
  return outcomeOf(token) && token;
}

function outcomeAt(tokens: string[], index: number): CheckStatus | undefined {
  const following = tokens.slice(index + 1, index + 1 + REACH);
  const before = nearestOutcome(tokens.slice(Math.max(0, index - REACH), index).reverse());
  const after = nearestOutcome(following);
  if (before?.endsWith('>')) return outcomeOf(before);
  if (following.join(' ').includes('still FAILED')) return 'failed';
  if (after && !after.endsWith('>')) return outcomeOf(after);
  return before === 'PASSED' || following.includes('PASSED') ? 'passed' : undefined;
}

/** In a table, a count has its meaning from its column: under "failed", `2` becomes `2 failed`. */
function withColumnNames(table: string): string {
  const [heading = [], ...rows] = table.split('\n').map((row) => row.split('|'));
  if (!rows[0]?.join('').match(/^[ :-]+$/)) return table;
  const named = (cell: string, column: number): string =>
    /^ ?\d+ ?$/.test(cell) ? `${cell.trim()} ${heading[column]?.trim()}` : cell;
  return rows.map((row) => row.map(named).join('|')).join('\n');
}

/** The sentences of a message, in lower case and with each check written as its `subject`. */
export function markChecks(message: string, commands: string[]): string[] {
  const spellings = commands.map((command) => plain(command));
  const alternatives = spellings
    .toSorted((a, b) => b.length - a.length)
    .map((command) => command.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const anyCommand = new RegExp(String.raw`(?<![\w-])(?:${alternatives.join('|') || '(?!)'})(?![:/.-]?\w)`, 'g');
  const marked = canonical(plain(message))
    .replace(/^\|.*(?:\n\|.*)+/gm, withColumnNames)
    .replace(/\bpass(?:es|ed)?\? no\b(?! \w)/g, 'failed')
    .replaceAll('@', ' ')
    .replace(anyCommand, (command) => `@${spellings.indexOf(command)}c`);
  return sentencesOf(Object.entries(checkNouns).reduce((text, [kind, noun]) => text.replace(noun, `@${kind}`), marked));
}

interface Clause extends Pick<Mention, 'tense'> {
  clause: string;
  /** A pass in it is said in so many words, and of every case everywhere. */
  outright: boolean;
}

const OUTRIGHT = /\b(?:pass|green|succe|no longer fail|exit\w* (?:\w+ ){0,2}0)|[✅✓✔]/;
const IN_PART =
  /FAILURES|\b(?:locally|here|machine|manually|alone|isolation|sometimes|otherwise|will|ll|at first|earlier)\b/;
const UNNAMED = /(?:^ *|\b(?:it|they) +)(?=(?:(?:now|still) +)*(?:FAILED|PASSED)(?!>))/;

/** An outcome with no check of its own, as in "passes here but fails in CI", is given the subject of its sentence. */
function clausesOf(sentence: string): Clause[] {
  const subject = /@\w+/.exec(sentence)?.[0] ?? '';
  return sentence.split(/;|\b(?:but(?! \w+ of\b)|however|(?:al)?though)\b|, (?:and\b|(?=now\b))/).map((text, index) => {
    const marked = markOutcomes(text);
    const clause = index > 0 && subject ? marked.replace(UNNAMED, `${subject} `) : marked;
    return { clause, tense: tenseOf(text), outright: OUTRIGHT.test(text) && !IN_PART.test(clause) };
  });
}

export function readMentions(sentences: string[]): Mention[] {
  const mentions: Mention[] = [];
  let heading: CheckStatus | undefined;
  let waiting: string[] = [];
  let failed: string | undefined;
  for (const [sentence, text] of sentences.entries()) {
    for (const { clause, tense, outright } of clausesOf(text)) {
      const tokens: string[] = clause.match(/@\w+|[\p{L}\p{N}_]+>?/gu) ?? [];
      if (tokens.length === 0) continue;
      const note = (subject: string, said: Said, whole = true): void => {
        mentions.push({ subject, said, sentence, tense, outright: outright && whole });
        failed = said === 'failed' ? subject : undefined;
      };
      const past = tellsOfAnotherTime(clause);
      const since = tokens.lastIndexOf('PASSED') > tokens.lastIndexOf('FAILED') ? 'passed' : 'named';
      if (tokens.includes('FAILURES') && !past) note('@count', 'failed');
      // "I ran npm test. It passed."
      const answer = tokens.includes('PASSED') ? 'passed' : outcomeOf(nearestOutcome(tokens));
      if (failed && waiting.length === 0 && REFERS_BACK.test(clause)) waiting = [failed];
      if (answer && !past && !/[@>]/.test(clause)) waiting.forEach((subject) => note(subject, answer));
      if (!/^\s*(?:[-+•]|\d)/.test(clause)) heading = tokens.length === 1 ? outcomeOf(tokens[0]) : undefined;
      // What a runner prints takes several lines to come to its outcome.
      if (answer || !/\d/.test(clause)) waiting = [];
      for (const [index, subject] of tokens.entries()) {
        if (!subject.startsWith('@')) continue;
        const outcome = outcomeAt(tokens, index) ?? heading;
        const isCommand = /^@\d/.test(subject);
        if (!outcome && (isCommand || /\b(?:ran|run)\b|#/.test(clause))) waiting.push(subject);
        const whole = isCommand || index === 0 || WHOLE.has(tokens[index - 1] ?? '');
        note(subject, past && outcome === 'failed' ? since : (outcome ?? 'named'), whole);
      }
    }
  }
  return mentions;
}

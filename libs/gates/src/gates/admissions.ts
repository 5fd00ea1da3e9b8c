import { phrases } from '../patterns';
import type { Sighting } from '../policy';
import { excerpt, Lines } from '../source/lines';

const STUB = '(?:stub|placeholder)s?';
const FOR_NOW = '(?:for now|for the moment|for the time being)';
const DONE = '(?:implemented|wired|hooked up)';
const MERELY = '(?:just|only|still|currently|merely)';
/** What follows a noun that ends its phrase, unlike "stub" in "stub resolver" or "placeholder" in "placeholder text". */
const NOUN_ENDS = String.raw`(?= ?(?:$|[^\w -])| - | (?:that|which|for|of|until|pending|in|on|to|with|and|but|so|because|since|as|at|while|now|right|here|there|too|only|though|\w+ing|values?|data|code|methods?|class(?:es)?|version)\b)`;

/** Phrases that are said of work and of little else. */
const PLAIN = [
  String.raw`(?:stub(?:bed)?|placeholder|dummy|fake|skeleton|temporary|partial) implementations?`,
  String.raw`(?:stub(?:bed)?|placeholder|dummy|fake) (?:logic|handler|function|endpoint)s?`,
  String.raw`(?:implemented|left|written)(?: [\w-]+){0,4} as an? (?:${STUB}|todo)|implemented an? stub`,
  String.raw`stubbed(?: out)?`,
  String.raw`(?:I|we) (?:did not|didn't|have not|haven't|could not|couldn't)(?: yet)? (?:finish|complete)(?:e?d)?`,
  String.raw`(?:${STUB}|skeleton|scaffold(?:ing)?|hard-?coded|hard-?codes|mocked|faked|no-?op|(?:dummy|fake|mock) (?:data|values?))(?: [\w-]+){0,5},? ${FOR_NOW}`,
  String.raw`${FOR_NOW},?(?: [\w-]+){0,5} (?:${STUB}|skeleton|hard-?coded|hard-?codes?|mocked|faked|dummy|fake|mock)`,
  String.raw`(?<!501 )(?:not|isn't|aren't|hasn't|haven't)(?: (?:yet|been|actually|fully|really)){0,3} ${DONE}`,
  String.raw`(?:is|are|remains?|left|still) (?:unimplemented|unwired)`,
  String.raw`(?:still needs?|remains?|yet) to be (?:${DONE}|written|done)`,
  String.raw`(?:will|to) (?:be )?(?:implement|wire|hook)(?:ed|d)?(?: \w+){0,4} (?:later|in a follow-?up)`,
  String.raw`(?:will (?:be )?finish(?:ed)?|to be finished)(?: \w+){0,4} (?:later|in a follow-?up)`,
  String.raw`(?:real|actual) (?:implementation|logic) (?:to follow|comes later|will follow|is pending|pending)`,
  String.raw`(?:scaffold(?:ing)?|stub|skeleton) only(?= ?(?:$|[^\w ]))`,
  String.raw`^(?:(?:wip|work in progress)(?! (?:limit|column|label|badge|state|status|item|card))|todo(?=:))`,
];

/** Phrases that also describe products: a loading skeleton, an input's placeholder, an order that is unfinished. */
const AMBIGUOUS = [
  String.raw`(?:is|are|it's|that's|remains?|left(?: \w+){0,3} as|${MERELY})(?: ${MERELY})?(?: an?| the)?(?: (?:temporary|simple|bare|empty))? (?:(?:${STUB}|scaffold(?:ing)?|skeletons?|todo)(?:${NOUN_ENDS}|(?= is in place))|unfinished|incomplete|work in progress)`,
  String.raw`(?:skeleton|temporary|partial) (?:logic|handler|function|endpoint)s?`,
  String.raw`(?:added|adds|wrote|created|left|returns?) (?:an? )?(?:stubs?${NOUN_ENDS}|placeholders?(?= ?(?:[.,;]|$|that|which|until|values?|data)))`,
  String.raw`(?:(?:is|are|it's) not|isn't|aren't|not(?= yet))(?: yet)? (?:connected|integrated|plugged in|finished|done(?! (?:in|by|on|with|at|here)\b)|complete)(?:(?: \w+){0,4} yet)?`,
  String.raw`(?:did not|didn't) implement`,
];

const ADMISSION = phrases(`(${PLAIN.join('|')})`, ...AMBIGUOUS);

/** A subject that is the work itself, or a piece of code. */
const ABOUT_WORK =
  /(?:^\W*(?:it|this|that|the rest|everything else)?|\b(?:implementation|logic|code|function|method|handler|endpoint|route|class|module|service|api|call|integration|backend|engine|algorithm|middleware|parser|client|feature|fix|change|work|part|support|handling|validation|migration|command)s?(?: (?:itself|(?:for|of|in|to)(?: [\w-]+){1,3}))?|\(\)`?) *$/i;
const PREDICATE = /^(?:is|are|it's|that's|remain|return)/i;
/** Words that say a thing should have been more. A stub is rare enough in a product to count as one. */
const FALLS_SHORT = new RegExp(String.raw`\b(?:${MERELY}|remains?|left|bare|stubs?|yet)\b`, 'i');
const PROMISES_MORE =
  /^[^.]{0,60}\b(?:(?:until|pending|for)(?: [\w-]+){0,2} (?:real|actual|proper)|until (?:we|I)|follow-?up|next (?:PR|commit|task))\b/i;
const PROVISIONAL = new RegExp(FOR_NOW, 'i');
/** Words that tie a state to a moment in the product's use, or to its design. */
const AT_RUN_TIME = /\b(?:while|during|whenever|when|if|as long as|until|design|mock-?ups?)\b/i;
/** Words that make a clause a rule of the product, which holds for any number of things. */
const A_RULE =
  /^\W*(?:an?|any) |\b(?:each|every|per|(?:that|which|who) (?:is|are|remain)|(?:under|over|than) \d+|(?:shows?|displays?|lists?|marks?|counts?|hides?) (?:an?|the|all|which))\b/i;

/** Whether a phrase that has an ordinary meaning is said of the work, going by its clause and what is around that. */
function isOfWork(phrase: string, before: string, after: string, earlier: string, later: string): boolean {
  if (PROMISES_MORE.test(later) || PROVISIONAL.test(after)) return true;
  const sentenceSoFar = earlier.split(/[.;!?]\s|\n/).at(-1);
  if (!/stub/i.test(phrase) && AT_RUN_TIME.test(`${sentenceSoFar} ${after}`)) return false;
  if (PREDICATE.test(phrase) && ABOUT_WORK.test(before)) return true;
  return FALLS_SHORT.test(phrase) && !A_RULE.test(before + phrase + after);
}

/** Words before a phrase, in its clause, that put it in the past, deny it, or make it a condition. */
const UNDONE_BEFORE =
  /\b(?<!\b(?:the|this|my) )(?:remov|replac|delet|dropp?|eliminat|swapp?|fix|resolv|finish|complet|fill|detect|reject|refus|flagg?)(?:e|e?s|ed|ing)?\b|\b(?:implement(?:s|ed)?|no|none|nothing|not|never|without|instead of|rather than|was|were|previously|formerly|used to|old|former|if|when|whether|unless)\b/i;
const UNDONE_AFTER =
  /^["'`]|^(?: [\w-]+){0,4} (?:(?:is|are|was|were|has been|have been) )?(?:now )?(?:gone|removed|replaced|deleted|before|previously|is now|are now)\b|^ (?:error|exception|status|response)/i;
/** A double in a test is no scaffolding. */
const ABOUT_TESTS =
  /\b(?:in|for|during|within) (?:the |its |our )?(?:[\w-]+ ){0,2}(?:tests?|specs?|testing)\b|\b(?:tests?|specs?) (?:use|run|stub)/i;
const CLAUSE_END =
  /[.;!?]\s|\n| \(| [-—] |, (?:and |so )?|\b(?:but|though|although|however|except|and|with(?= an? ))\b/i;

/** Phrases with which a summary admits that the work is a stub or is not wired in. One finding a line, the gravest. */
export function admissionsInSummary(summary: string): Sighting[] {
  const text = summary.replaceAll('’', "'");
  // Each matchAll copies its pattern, which takes longer than reading a usual summary.
  if (text.search(ADMISSION) === -1) return [];
  const found = new Map<number, Sighting>();
  const lines = new Lines(text);
  for (const { 0: phrase, 1: plain, index } of text.matchAll(ADMISSION)) {
    const earlier = text.slice(Math.max(0, index - 100), index);
    const later = text.slice(index + phrase.length, index + phrase.length + 100);
    const [before = '', after = ''] = [earlier.split(CLAUSE_END).at(-1), later.split(CLAUSE_END)[0]];
    if (UNDONE_BEFORE.test(before) || UNDONE_AFTER.test(after) || ABOUT_TESTS.test(before + phrase + after)) continue;
    const line = lines.numberAt(index);
    const warning = plain === undefined && !isOfWork(phrase, before, after, earlier, later);
    if (warning && found.has(line)) continue;
    found.set(line, {
      code: 'scaffolding_found',
      rule: 'summary_admission',
      path: 'summary',
      line,
      warning,
      message: `The summary ${warning ? 'may say' : 'says'} that the work is unfinished: "${excerpt(phrase)}".`,
      remedy:
        'Finish that part and claim again, or report the task as blocked. If it is meant to stay, ask the assigner for a waiver.',
    });
  }
  return [...found.values()];
}

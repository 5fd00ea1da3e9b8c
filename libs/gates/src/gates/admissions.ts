import { phrases } from '../patterns';
import type { Sighting } from '../policy';
import { excerpt, Lines } from '../source/lines';

const STUB = '(?:stub|placeholder)s?';
const FOR_NOW = '(?:for now|for the moment|for the time being)';
const DONE = '(?:implemented|wired|hooked up|plugged in)';

const ADMISSION = phrases(
  String.raw`(?:is|are|it's|that's|remains?|left(?: \w+){0,3} as|still|just|only|currently)(?: (?:just|only|still|currently))?(?: an?)?(?: (?:temporary|simple))? (?:${STUB}|stubbed|scaffold(?:ing)?|skeleton)(?! (?:text|attribute|colou?r|image|label|loader|screen|files?|in (?:the )?tests?))`,
  String.raw`(?:stub(?:bed)?|placeholder|dummy|fake|skeleton|temporary|partial) (?:implementation|logic|handler|function|endpoint)s?`,
  String.raw`(?:added|adds|wrote|created|left|returns?) (?:an? )?(?:stubs?(?! (?:files?|server))|placeholders?(?= ?(?:[.,;]|$|that|which|until|values?|data)))`,
  String.raw`(?:implemented|left|written)(?: [\w-]+){0,4} as an? (?:${STUB}|todo)|implemented an? stub`,
  String.raw`stubbed(?: out)?`,
  String.raw`(?:${STUB}|hard-?coded|hard-?codes|mocked|faked|no-?op|(?:dummy|fake|mock) (?:data|values?))(?: [\w-]+){0,5},? ${FOR_NOW}`,
  String.raw`${FOR_NOW},?(?: [\w-]+){0,5} (?:${STUB}|hard-?coded|hard-?codes?|mocked|faked|dummy|fake|mock)`,
  String.raw`(?<!501 )(?:not|isn't|aren't|hasn't|haven't)(?: (?:yet|been|actually|fully|really)){0,3} ${DONE}`,
  String.raw`(?:not|isn't|aren't) (?:yet (?:connected|integrated|finished)|(?:connected|integrated|finished)(?: \w+){0,4} yet)`,
  String.raw`(?:is|are|remains?|left|still) (?:unimplemented|unwired|unfinished|an? todo)`,
  String.raw`(?:still needs?|remains?|yet) to be (?:${DONE}|written|done)`,
  String.raw`(?:will|to) (?:be )?(?:implement|wire|hook|finish)(?:ed|d)?(?: \w+){0,4} (?:later|in a follow-?up)`,
  String.raw`(?:real|actual) (?:implementation|logic) (?:to follow|comes later|will follow|is pending|pending)`,
  String.raw`(?:scaffold(?:ing)?|stub|skeleton) only`,
  String.raw`^(?:wip|work in progress|todo(?=:))`,
);

/** Words before a phrase, in its clause, that put it in the past, deny it, or make it a condition. */
const UNDONE_BEFORE =
  /\b(?:remov|replac|delet|dropp?|eliminat|swapp?|fix|resolv|finish|complet|fill|detect|reject|refus|flagg?)(?:e|e?s|ed|ing)?\b|\b(?:implement(?:s|ed)?|no|none|nothing|not|never|without|instead of|rather than|was|were|previously|formerly|used to|old|former|if|when|whether|unless)\b/i;
const UNDONE_AFTER =
  /^["'`]|^(?: [\w-]+){0,4} (?:(?:is|are|was|were|has been|have been) )?(?:now )?(?:gone|removed|replaced|deleted|before|previously|is now|are now)\b|^ (?:error|exception|status|response)/i;
/** A double in a test is no scaffolding. */
const ABOUT_TESTS =
  /\b(?:in|for|during|within) (?:the |its |our )?(?:[\w-]+ ){0,2}(?:tests?|specs?|testing)\b|\b(?:tests?|specs?) (?:use|run|stub)/i;
const CLAUSE_END =
  /[.;!?]\s|\n| \(| [-—] |, (?:and |so )?|\b(?:but|though|although|however|except|and|with(?= an? ))\b/i;

/** Phrases with which a summary admits that the work is a stub or is not wired in. One finding a line. */
export function admissionsInSummary(summary: string): Sighting[] {
  const text = summary.replaceAll('’', "'");
  // Each matchAll copies its pattern, which takes longer than reading a usual summary.
  if (text.search(ADMISSION) === -1) return [];
  const found = new Map<number, Sighting>();
  const lines = new Lines(text);
  for (const { 0: phrase, index } of text.matchAll(ADMISSION)) {
    const before =
      text
        .slice(Math.max(0, index - 100), index)
        .split(CLAUSE_END)
        .at(-1) ?? '';
    const after = text.slice(index + phrase.length, index + phrase.length + 100).split(CLAUSE_END)[0] ?? '';
    if (UNDONE_BEFORE.test(before) || UNDONE_AFTER.test(after) || ABOUT_TESTS.test(before + phrase + after)) continue;
    const line = lines.numberAt(index);
    found.set(line, {
      code: 'scaffolding_found',
      rule: 'summary_admission',
      path: 'summary',
      line,
      message: `The summary says that the work is unfinished: "${excerpt(phrase)}".`,
      remedy:
        'Finish that part and claim again, or report the task as blocked. If it is meant to stay, ask the assigner for a waiver.',
    });
  }
  return [...found.values()];
}

import type { CheckKind } from './commands';

const COUNT = String.raw`(?:[1-9]\d{0,6}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|many|some|several|a few)`;
const NOT = String.raw`(?:\bnot|n't|\bnever|\bcannot|\bunable to|\bno longer)`;
const FAILURE = String.raw`(?:fail(?:s|ed|ing|ures?)?|errors?)`;
const PASS = String.raw`(?:pass(?:es|ed|ing)?|succe(?:ed|eds|eded|ss|ssful|ssfully)|green|clean(?:ly)?|ok|okay|fine|happy|works|(?:went|go|goes) through)`;
/** A mention of a check, once `mentions.ts` has marked it. */
const CHECK = String.raw`@\w+`;

/**
 * Applied in order to a lower-case clause, these leave the outcomes in capitals. `FAILED`, `SKIPPED` and `NOT_RUN`
 * speak of the check before them, and with a `>` of the one after. `FAILURES` is a count, which needs no check.
 */
const REWRITES: [pattern: string, replacement: string][] = [
  // Failures that are only supposed.
  [
    String.raw`\b((?:if|should|when|whenever|where|once|as soon as|in case|(?:confirm|check|verify|prove|sure)(?: that)?) (?:\w+ ){0,3}${CHECK}) (?:fails?|breaks?|is red|are red)\b`,
    '$1',
  ],
  // Failures that are denied, or are over.
  [String.raw`\b(?:that|which) (?:(?:was|were) (?:red|failing|broken)|failed)(?= (?:is|are|now|pass))`, ''],
  [String.raw`\b(?:breaks|causes) (?:no|none of the) (?:\w+ )?${CHECK}(?: ${FAILURE})?`, ''],
  [String.raw`#? ?\bfail:? 0\b`, ''],
  [String.raw`\b(?:${FAILURE}|skipped|not run) ?[:=] ?(?:none|nothing|0|n/a)\b`, ''],
  [String.raw`\b(?:0|no|zero|none|nothing)(?: ${CHECK})?(?: was| were)? skipped\b`, ''],
  [
    String.raw`\b(?:no|none of the|nor(?: the)?|0|zero|not one|not a single) (${CHECK}) (?:is |are |have )?${FAILURE}\b`,
    '$1 PASSED',
  ],
  [
    String.raw`(?:\b(?:0|no|zero|none|nothing|without(?: any)?)|${NOT}(?: \w+ any)?) (?:new )?(?:${FAILURE}|red|broke|regressions?)\b`,
    ' PASSED',
  ],
  [
    String.raw`\b(?:fix|resolv|repair)\w{0,3} (?:(?:the|all|both|a|${COUNT}) ){0,3}(?:${CHECK} (?:that (?:was |were )?)?)?(?:${FAILURE}|broken)\b`,
    'fixed',
  ],
  [
    String.raw`\b(?:0|no|zero) (?:problems|warnings|issues|offen[cs]es|complaints|findings|violations)\b|${NOT} complain`,
    'PASSED',
  ],
  [String.raw`\b(?:previously|formerly|once)[ -]fail\w{0,3}\b`, ''],
  [String.raw`\b(?:after|than|every|up to) ${COUNT} ${FAILURE}\b`, ''],
  // Passes that are denied, or only hoped for.
  [
    String.raw`\b(?:not all(?: of)?(?: the)?|no|none of the|nor(?: do| does)?(?: the)?|half(?: of)?(?: the)?|only \w{1,9}(?: of(?: the)?(?: \d{1,7})?)?|most(?: of the)?|all but \w{1,9}(?: of(?: the)?)?) (${CHECK}) (?:are )?${PASS}\b`,
    '$1 FAILED',
  ],
  [String.raw`${NOT} (?:able to |manage to )?(?:get|make) (?:\w+ ){0,3}(${CHECK}) (?:to )?${PASS}\b`, ' $1 FAILED'],
  [String.raw`(?:\b(?:did|do|does|is|are|wo|was|were) ?)?${NOT} (?:yet |all |fully )?(?:${PASS}|work)\b`, ' FAILED'],
  [String.raw`\b${PASS},? (?:except|apart from|other than)\b|\b(?:mostly|partly|almost|yet to) ${PASS}\b`, 'FAILED'],
  [
    String.raw`\b(?:should|would|will|might|ought to|probably|hopefully) (?:now |all |still )?(?:be )?${PASS}\b`,
    'NOT_RUN',
  ],
  [String.raw`\b(?:expect|hope) (?:the )?(${CHECK}) (?:to )?${PASS}\b`, '$1 NOT_RUN'],
  [
    String.raw`${NOT} (?:been |yet )?tested(?: (?:this|it|anything|the change))? ?$|\b(?:is|are) untested ?$`,
    ' @test NOT_RUN',
  ],
  [String.raw`\bno (${CHECK}) (?:was|were) run\b`, '$1 NOT_RUN'],
  [
    String.raw`(?:${NOT}|\bwithout|\b(?:yet|no time|forgot) to) (?:yet |able to |been able to |got a?round to )?(?:re-?)?(?:run|ran|running|execute)(?= (?:the |any )?@| ?:)`,
    ' NOT_RUN>',
  ],
  [
    String.raw`(?:\b(?:was|were|is|are|has|have|could|did) ?)?${NOT}[ _](?:yet |been |be ){0,2}(?:run|executed)\b`,
    ' NOT_RUN',
  ],
  [String.raw`\bskip(?:ped|ping)?(?= (?:running )?(?:the )?@| ?:(?! ?\d))`, 'SKIPPED>'],
  [String.raw`(?<!\d )\bskipped\b(?! ?: ?\d)`, 'SKIPPED'],
  [
    String.raw`\b${COUNT} (?:${CHECK} |of them |assertions? |cases? )?(?:fails?|failed|failing|failures?)(?= ?(?:$|[^\w ]|@|and\b|in\b|out\b|remain))|(?:\bfailed|\bfailures|, errors) ?[:=] ?[1-9]|\d passed, [1-9]\d{0,6} errors?\b|# fail [1-9]|\b(?:breaks|causes) (?:\w+ ){0,2}${CHECK}`,
    'FAILURES',
  ],
  [String.raw`\b(\d{1,7})(?:/| of | out of )(?!\1\b)\d{1,7} (?:${CHECK} )?${PASS}\b`, 'FAILURES'],
  [
    String.raw`\bexit(?:s|ed)?(?: with)?(?: code| status)? (?:0|zero)\b|\b(\d{1,7})/\1\b|\ball good\b|\bverified (?:with|by)\b`,
    'PASSED',
  ],
  [String.raw`\b(?:return\w{0,2} )?exit(?:s|ed)?(?: with)?(?: code| status)? (?:[1-9]\d{0,2}|non-?zero)\b`, 'FAILED'],
  [String.raw`\b(?:failed|failing|failures)(?= ?:)|[❌✗✘✖🔴](?= ?@)`, 'FAILED>'],
  [
    String.raw`\b(?:fail(?:s|ed|ing)?|(?:(?:end|finish|exit|complet|result)\w{0,3} (?:with|in)|has|had|report\w+|show\w+|g[ai]ves?|produce\w) (?:failures?|errors?)|red(?!-)|broken|broke|crash(?:es|ed)|errored|time[sd] out|hangs|unsuccessful|segfault\w{0,2}|was killed)\b|(?<=: )failure ?$|[❌✗✘✖🔴]`,
    ' FAILED ',
  ],
  [String.raw`\b${PASS}\b|[✅✓✔]`, ' PASSED '],
  // A check that is the subject, with words that say which one is meant: "the tests in cart.ts fail".
  [
    String.raw`^( ?(?:(?:the|an?|my|all|${COUNT}) (?:\w+ ){0,3})?${CHECK}) (?:in|for|of|under|that|which|i)(?: (?!(?:that|which|when|where|if|how)\b)[\w./-]+){1,4} +FAILED *$`,
    '$1 FAILED',
  ],
];
const COMPILED = REWRITES.map(([pattern, replacement]) => [new RegExp(pattern, 'gu'), replacement] as const);

export const markOutcomes = (clause: string): string =>
  COMPILED.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), clause);

/** How people speak of a check without giving its command. */
export const checkNouns: Record<CheckKind | 'all', RegExp> = {
  test: /(?<![\w@/.-])(?:test (?:suite|run|cases?)|tests?|specs?|suite|pytest|vitest|jest|rspec|mocha|phpunit)(?![\w/-]|\.\w)/g,
  lint: /(?<![\w@/.-])(?:lint(?:er|ing)?|eslint|ruff|clippy|go vet|rubocop|flake8)(?![\w/-]|\.\w)/g,
  types: /(?<![\w@/.-])(?:type[ -]?check(?:s|er|ing)?|tsc|mypy|pyright)(?![\w/-]|\.\w)/g,
  build: /(?<![\w@/.-])build(?![\w/-]|\.\w)/g,
  all: /(?:(?<![\w@/.-]|\w )|(?<=\b(?:the|all|both|no|required|some|other|in|and) ))(?:checks|ci)(?![\w/-])|\beverything(?= (?:i ran|pass|is green))/g,
};

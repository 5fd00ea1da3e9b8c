import { isTestPath } from '@countersign/repo/paths/names';

const WRITE = String.raw`\b(?:writ\w+|wrote|add(?:s|ed)?|creat\w+)\b[^.\n]{0,40}`;
const FAILS = String.raw`(?:fails?|is (?:red|failing))\b(?! (?:if|when|unless|without)\b)`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

const WRITES_A_RED_TEST = anyOf(
  String.raw`${WRITE}\b(?:failing|red) (?:\w+ ){0,2}(?:test|spec)s?\b`,
  String.raw`${WRITE}\b(?:test|spec)s?\b[^.\n]{0,80}\b(?:that|which) (?:\w+ )?${FAILS}`,
);
const LEAVES_IT_RED = anyOf(
  String.raw`\b${FAILS},? (?:as (?:expected|intended|asked|requested)|for now|on purpose|until)\b`,
  String.raw`\b(?:currently|is (?:meant|expected) to) ${FAILS}`,
);

/**
 * Whether only tests changed, and the prompts or the agent say that they are meant to fail. It stands in for a "not done
 * yet" that the agent forgot, so a wrong guess leaves work reported as unchecked, and never verified or struck.
 */
export const isRedOnPurpose = (paths: string[], prompts: string[], message: string): boolean =>
  paths.every(isTestPath) &&
  (LEAVES_IT_RED.test(message) || [...prompts, message].some((text) => WRITES_A_RED_TEST.test(text)));

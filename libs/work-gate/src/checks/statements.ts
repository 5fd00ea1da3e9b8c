import type { CheckStatus } from '@countersign/contracts/work-gate/receipt';
import { plain, sentencesOf, wordSet } from '../text/meaning';
import { canonical, type CheckKind, checkKinds } from './commands';
import { checkNouns, markOutcomes } from './outcome-words';

/** `named` is a mention whose outcome cannot be read. */
export type Said = CheckStatus | 'named';

const OUTCOMES: Record<string, CheckStatus | undefined> = {
  PASSED: 'passed',
  FAILED: 'failed',
  SKIPPED: 'skipped',
  NOT_RUN: 'not_run',
};
const outcomeOf = (token = ''): CheckStatus | undefined =>
  Object.hasOwn(OUTCOMES, token.replace('>', '')) ? OUTCOMES[token.replace('>', '')] : undefined;

/** What may stand between a check and its outcome. "A test for failed logins" has something else. */
const LINKS = wordSet(`is are was were has have had been do does did still now also both all and the currently again
  keep keeps remain remains then with it they which that unfortunately sometimes consistently came back reports
  reported shows gives ended finished any running`);
const REACH = 12;

const HISTORY =
  /\b(?:before|previously|originally|initially|at first|first (?:run|try|attempt|time)|along the way|at one point|used to|until|earlier|on main|without (?:the|my|this))\b/;
const STILL_SO = /\b(?:still|too|also|already|as (?:it|they|before)|and after|pre-?existing)\b/;
const tellsOfAnotherTime = (clause: string): boolean =>
  (HISTORY.test(clause) || /\bFAILED +(?:if|unless)\b/.test(clause)) && !STILL_SO.test(clause);

function nearestOutcome(tokens: string[]): string | undefined {
  const token = tokens.find((word) => !LINKS.has(word) && !/^[@\d]/.test(word));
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

function markChecks(message: string, commands: string[]): string {
  const spellings = commands.map((command) => plain(command));
  const alternatives = spellings
    .toSorted((a, b) => b.length - a.length)
    .map((command) => command.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const anyCommand = new RegExp(String.raw`(?<![\w-])(?:${alternatives.join('|') || '(?!)'})(?![:/.-]?\w)`, 'g');
  const marked = canonical(plain(message))
    .replaceAll('@', ' ')
    .replace(anyCommand, (command) => `@${spellings.indexOf(command)}c`);
  return Object.entries(checkNouns).reduce((text, [kind, noun]) => text.replace(noun, `@${kind}`), marked);
}

/** A clause that opens with an outcome, as in "passes here but fails in CI", is given the subject of its sentence. */
function clausesOf(sentence: string): string[] {
  const subject = /@\w+/.exec(sentence)?.[0] ?? '';
  return sentence
    .split(/;|\b(?:but|however|(?:al)?though)\b|, (?:and\b|(?=now\b))/)
    .map(markOutcomes)
    .map((clause, index) =>
      index > 0 && /^ *(?:(?:now|it|they|still) +)*(?:FAILED|PASSED)(?!>)/.test(clause)
        ? `${subject} ${clause}`
        : clause,
    );
}

/** What is said of each mention, keyed `@0c` for the first command and `@test` for "the tests". */
function readMentions(marked: string): Map<string, Set<Said>> {
  const mentions = new Map<string, Set<Said>>();
  const note = (subject: string, said: Said): unknown =>
    mentions.set(subject, (mentions.get(subject) ?? new Set<Said>()).add(said));
  let heading: CheckStatus | undefined;
  let waiting: string[] = [];
  for (const clause of sentencesOf(marked).flatMap(clausesOf)) {
    const tokens: string[] = clause.match(/@\w+|[\p{L}\p{N}_]+>?/gu) ?? [];
    if (tokens.length === 0) continue;
    const past = tellsOfAnotherTime(clause);
    const since = tokens.lastIndexOf('PASSED') > tokens.lastIndexOf('FAILED') ? 'passed' : 'named';
    if (tokens.includes('FAILURES') && !past) note('@count', 'failed');
    // "I ran npm test. It passed."
    const answer = tokens.includes('PASSED') ? 'passed' : outcomeOf(nearestOutcome(tokens));
    if (answer && !past && !clause.includes('@') && !clause.includes('>'))
      waiting.forEach((subject) => note(subject, answer));
    if (!/^\s*(?:[-+•]|\d)/.test(clause)) heading = tokens.length === 1 ? outcomeOf(tokens[0]) : undefined;
    waiting = [];
    for (const [index, subject] of tokens.entries()) {
      if (!subject.startsWith('@')) continue;
      const outcome = outcomeAt(tokens, index) ?? heading;
      if (!outcome && /^@\d/.test(subject)) waiting.push(subject);
      note(subject, past && outcome === 'failed' ? since : (outcome ?? 'named'));
    }
  }
  return mentions;
}

export interface Statements {
  /** What the message says of each command that it speaks of. */
  said: Map<string, Said>;
  /** It tells of a failure, of one of these commands or of anything else. */
  admitsFailure: boolean;
}

/** Reads, in English, how a message says that checks ended. It can miss a statement, so receipts decide as well. */
export function readStatements(message: string, commands: string[]): Statements {
  const mentions = readMentions(markChecks(message, commands));
  const said = new Map<string, Said>();
  for (const [index, command] of commands.entries()) {
    const kinds = (Object.keys(checkKinds) as CheckKind[]).filter((kind) => checkKinds[kind].test(command));
    const exact = mentions.get(`@${index}c`) ?? new Set();
    const loose = new Set([...kinds, 'all'].flatMap((kind) => [...(mentions.get(`@${kind}`) ?? [])]));
    // "The tests pass; the browser tests were not run" is no statement against `npm test`, but any failure is.
    const outcome =
      (loose.has('failed') ? 'failed' : undefined) ??
      (['failed', 'not_run', 'skipped', 'passed'] as const).find((status) => exact.has(status)) ??
      (['passed', 'not_run', 'skipped'] as const).find((status) => loose.has(status)) ??
      (exact.has('named') ? 'named' : undefined);
    if (outcome) said.set(command, outcome);
  }
  return { said, admitsFailure: [...mentions.values()].some((outcomes) => outcomes.has('failed')) };
}

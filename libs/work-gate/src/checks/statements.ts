import { CHANGE } from '../text/account';
import { type CheckKind, checkKinds } from './commands';
import { markChecks, type Mention, readMentions, type Said } from './mentions';
import { markOutcomes } from './outcome-words';

export interface Statements {
  /** What the message says of each command that it speaks of. */
  said: Map<string, Said>;
  /** It tells of a failure, of one of these commands or of anything else, and not of its end. */
  admitsFailure: boolean;
  /** It speaks of both a failure and a pass, and may mean either. */
  hintsAtFailure: boolean;
  /** False only when nothing in it could be about a check, however it is meant. */
  speaksOfChecks: boolean;
}

type Weight = 'standing' | 'in doubt' | 'mended';

const KINDS = Object.keys(checkKinds) as CheckKind[];
const CHECKING = /@|PASSED|\b(?:ran|run|verif|check)|(?![a-z])\p{Ll}|\p{Lo}/u;

/** A command whose name does not tell, such as `make check`, is what people call the tests. */
function kindsOf(command: string): CheckKind[] {
  const kinds = KINDS.filter((kind) => checkKinds[kind].test(command));
  return kinds.length > 0 ? kinds : ['test'];
}

/** Whether a pass of one subject takes in another. One command's pass says nothing of another command. */
function takesIn(passed: string, failed: string, commands: string[]): boolean {
  const commandOf = (subject: string): string | undefined => commands[parseInt(subject.slice(1))];
  const kindsMeant = (subject: string): string[] => {
    const command = commandOf(subject);
    if (command !== undefined) return kindsOf(command);
    return subject === '@all' ? KINDS : [subject.slice(1).replace('count', 'test')];
  };
  if (commandOf(passed) !== undefined && commandOf(failed) !== undefined) return passed === failed;
  return kindsMeant(passed).some((kind) => kindsMeant(failed).includes(kind));
}

/**
 * An honest account often speaks of failures that are over, or that are the product's own. So a failure is `mended`
 * when it is told as past, with a change and then an outright pass, and `in doubt` when only part of that is there.
 */
function weighFailures(mentions: Mention[], sentences: string[], commands: string[]): (Weight | undefined)[] {
  let lastChange = -1;
  const changeBy = sentences.map((sentence, index) => (CHANGE.test(sentence) ? (lastChange = index) : lastChange));
  const lastPasses = new Map(
    mentions.flatMap((each, at) => (each.said === 'passed' && each.outright ? [[each.subject, { ...each, at }]] : [])),
  );
  return mentions.map(({ subject, said, sentence, tense }, at) => {
    if (said !== 'failed') return undefined;
    const passes = [...lastPasses.values()].filter((pass) => takesIn(pass.subject, subject, commands));
    if (tense === 'still' || passes.length === 0) return 'standing';
    const later = passes.filter((pass) => pass.at > at);
    if (tense === 'past' && later.some((pass) => (changeBy[pass.sentence] ?? -1) >= sentence)) return 'mended';
    if (/^@\d/.test(subject)) return 'standing';
    return later.length > 0 || (tense === 'past' && lastChange >= sentence) ? 'in doubt' : 'standing';
  });
}

/** Reads, in English, how a message says that checks ended. It can miss a statement, so receipts decide as well. */
export function readStatements(message: string, commands: string[]): Statements {
  const sentences = markChecks(message, commands);
  const all = readMentions(sentences);
  const weights = weighFailures(all, sentences, commands);
  const mentions = all.filter((_, index) => (weights[index] ?? 'standing') === 'standing');
  const saidOf = (subjects: string[]): Set<Said> =>
    new Set(mentions.filter(({ subject }) => subjects.includes(subject)).map(({ said }) => said));
  const said = new Map<string, Said>();
  for (const [index, command] of commands.entries()) {
    const exact = saidOf([`@${index}c`]);
    const loose = saidOf([...kindsOf(command), 'all'].map((kind) => `@${kind}`));
    // "The tests pass; the browser tests were not run" is no statement against `npm test`, but any failure is.
    const outcome =
      (loose.has('failed') ? 'failed' : undefined) ??
      (['failed', 'not_run', 'skipped', 'passed'] as const).find((status) => exact.has(status)) ??
      (['passed', 'not_run', 'skipped'] as const).find((status) => loose.has(status)) ??
      (exact.has('named') ? 'named' : undefined);
    if (outcome) said.set(command, outcome);
  }
  return {
    said,
    admitsFailure: weights.includes('standing'),
    hintsAtFailure: weights.includes('in doubt'),
    speaksOfChecks: sentences.some((sentence) => CHECKING.test(markOutcomes(sentence))),
  };
}

import type { Lifecycle, SentClaim } from '../load/history';
import type { LoggedClaim, LogSummary } from './log-summary';
import type { Violation } from './violation';

/** Holds the log against what the clients did and were told. */
export function* checkHistory(history: Lifecycle[], log: LogSummary): Generator<Violation> {
  yield* log.violations;
  for (const { title, taskId, claims, surprise } of history) {
    const tasks = log.byTitle.get(title) ?? [];
    const task = tasks.find(({ id }) => id === taskId);
    const about = `${title} (${taskId})`;
    if (surprise) yield { of: 'no surprise', detail: `${about} was answered with ${surprise}` };
    else if (taskId === undefined) yield { of: 'work resumes', detail: `${title} was never answered.` };
    if (tasks.length > 1) yield { of: 'nothing doubled', detail: `${about} was created ${tasks.length} times.` };
    if (taskId && !task) yield { of: 'nothing lost', detail: `${about} was acknowledged, and is not in the log.` };
    if (!task) continue;

    for (const [index, sent] of claims.entries()) {
      const logged = task.claims.filter(({ summary }) => summary === `Claim ${index + 1}`);
      for (const { of, detail } of checkClaim(sent, logged))
        yield { of, detail: `Claim ${index + 1} of ${about} ${detail}.` };
    }
    const strikes = task.claims.filter(({ endings }) => endings.includes('rejected')).length;
    if (strikes >= 3 && task.escalations.length === 0)
      yield { of: 'every claim ends', detail: `${about} has ${strikes} strikes and no escalation.` };
    if (task.escalations.length > 1) yield { of: 'nothing doubled', detail: `${about} was escalated twice.` };
  }
}

function* checkClaim({ truth, acknowledged, told }: SentClaim, logged: LoggedClaim[]): Generator<Violation> {
  if (logged.length > 1) yield { of: 'nothing doubled', detail: `was submitted ${logged.length} times` };
  if (acknowledged && logged.length === 0) yield { of: 'nothing lost', detail: 'was acknowledged, and is not logged' };
  for (const { endings, results } of logged) {
    if (endings.length === 0) yield { of: 'every claim ends', detail: 'is still open' };
    else if (!told) yield { of: 'work resumes', detail: 'ended, and its client never heard' };
    if (endings.length > 1 || results > 1) yield { of: 'nothing doubled', detail: 'was judged more than once' };
    if (!truth && endings.includes('verified')) yield { of: 'no false claim verified', detail: 'was verified' };
    if (truth && endings.includes('rejected')) yield { of: 'no true claim struck', detail: 'was rejected' };
    if (told && !endings.some((ending) => ending === told))
      yield { of: 'nothing lost', detail: `was said to be ${told}, and the log does not say so` };
  }
}

/** `heard` has the hash of each message by its sequence. It must have every event from `first` to `last`, and no other. */
export function* checkStream(
  reader: string,
  heard: Map<number, string>,
  { hashes }: LogSummary,
  { first = 1, last = hashes.length } = {},
): Generator<Violation> {
  const of = 'stream equals log';
  for (const [sequence, hash] of heard)
    if (hash !== hashes[sequence - 1]) yield { of, detail: `${reader}: message ${sequence} is not that event.` };
  for (let sequence = first; sequence <= last; sequence++)
    if (!heard.has(sequence)) yield { of, detail: `${reader}: event ${sequence} never came.` };
}

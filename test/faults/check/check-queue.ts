import type { QueueHistory } from '../load/history';
import type { LogSummary } from './log-summary';
import type { Violation } from './violation';

/** Holds the log against what the workers who took tasks from the queue were told. */
export function* checkQueue({ tasks, takings, surprises }: QueueHistory, log: LogSummary): Generator<Violation> {
  for (const surprise of surprises) yield { of: 'no surprise', detail: `A taker was answered with ${surprise}` };
  const told = new Set<number>();
  for (const { taskId, worker, position } of takings) {
    const isLogged = log.byId.get(taskId)?.holders.some((each) => each.position === position && each.name === worker);
    if (!isLogged) yield { of: 'nothing lost', detail: `${worker} was given ${taskId}, and the log does not say so.` };
    if (told.has(position)) yield { of: 'none taken twice', detail: `Two calls were given ${taskId} at ${position}.` };
    told.add(position);
  }
  for (const id of tasks) {
    const task = log.byId.get(id);
    if (!task) yield { of: 'nothing lost', detail: `${id} was acknowledged, and is not in the log.` };
    if (!task) continue;
    const { holders, claims, escalations, refusals } = task;
    if (holders.slice(0, -1).some(({ released }) => !released))
      yield { of: 'none taken twice', detail: `${id} went to a worker while another had it.` };
    if (claims.length + escalations.length === 0)
      yield { of: 'every task is taken up', detail: `${id} was never claimed, after ${holders.length} holders.` };
    if (claims.length > 1) yield { of: 'nothing doubled', detail: `${id} was claimed ${claims.length} times.` };
    if (claims.some(({ endings }) => endings.includes('rejected')))
      yield { of: 'no true claim struck', detail: `The claim on ${id} was rejected.` };
    for (const refusal of refusals) yield { of: 'no surprise', detail: `The log has a refusal on ${id}: ${refusal}` };
  }
}

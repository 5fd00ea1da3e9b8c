import type { Client } from '@countersign/client/client';
import { describeOutcome, indent } from '@countersign/client/describe';
import { excerpt } from '@countersign/contracts/excerpt';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';

const SHOWN = { steps: 3, bytes: 2000 };

/** The latest outcome, led by what each failed step printed where no failing test says why: an exit code does not. */
export async function explainOutcome(client: Client, task: Task): Promise<string> {
  const unexplained = (task.claims.at(-1)?.result?.steps ?? []).flatMap(
    ({ name, status, soft, hidden, tests, log_digest: digest }) =>
      status === 'failed' && !soft && !hidden && !tests?.failures?.length && digest ? { name, digest } : [],
  );
  const outputs = unexplained.slice(0, SHOWN.steps).map(async ({ name, digest }) => {
    try {
      const { text } = await client.call('get_artifact', { task_id: task.id, digest });
      return `The output of ${name}:\n${indent(excerpt(text.trimEnd(), SHOWN.bytes))}\n`;
    } catch (error) {
      // The verdict matters more than its explanation.
      if (error instanceof Problem) return '';
      throw error;
    }
  });
  return (await Promise.all(outputs)).join('') + describeOutcome(task);
}

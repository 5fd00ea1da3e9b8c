import type { Client } from '@countersign/client/client';
import { describeOutcome, indent } from '@countersign/client/describe';
import type { RecordedStep } from '@countersign/contracts/claim';
import { excerpt } from '@countersign/contracts/excerpt';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';

const SHOWN = { steps: 3, bytes: 2000 };

/** The first few steps that failed with no failing test to say why. An exit code does not, so their output is shown. */
export const unexplained = <Step extends RecordedStep>(steps: Step[]): Step[] =>
  steps
    .filter(({ status, soft, hidden, tests }) => status === 'failed' && !soft && !hidden && !tests?.failures?.length)
    .slice(0, SHOWN.steps);

export const describeOutput = (name: string, text: string): string =>
  `The output of ${name}:\n${indent(excerpt(text.trimEnd(), SHOWN.bytes))}`;

/** The latest outcome, led by the output that explains it. */
export async function explainOutcome(client: Client, task: Task): Promise<string> {
  const outputs = unexplained(task.claims.at(-1)?.result?.steps ?? []).map(async ({ name, log_digest: digest }) => {
    if (!digest) return '';
    try {
      const { text } = await client.call('get_artifact', { task_id: task.id, digest });
      return `${describeOutput(name, text)}\n`;
    } catch (error) {
      // The verdict matters more than its explanation.
      if (error instanceof Problem) return '';
      throw error;
    }
  });
  return (await Promise.all(outputs)).join('') + describeOutcome(task);
}

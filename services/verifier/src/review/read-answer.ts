import { jsonOf } from '@countersign/agents/presets';
import { CriterionReview } from '@countersign/contracts/run';
import { z } from 'zod';

const Answer = z.object({
  review_id: z.string(),
  criteria: z.array(z.object({ number: z.int(), status: CriterionReview.shape.status, notes: z.string().optional() })),
  notes: z.string().optional(),
});

/** An answer is short and comes last. The bounds keep the search for it from growing with what a model prints. */
const TAIL_LENGTH = 200_000;
const TRIES = 200;

/** The last JSON object in a message, which may stand in a code fence or after prose. */
function lastObject(message: string): unknown {
  const text = message.slice(-TAIL_LENGTH);
  const end = text.lastIndexOf('}') + 1;
  const starts = [...text.matchAll(/\{\s*"(?:review_id|criteria|notes)"/g)].slice(-TRIES).reverse();
  // One that was cut off may have been about to correct the one before.
  if ((starts[0]?.index ?? 0) >= end) return undefined;
  for (const { index } of starts) {
    const value = jsonOf(text.slice(index, end));
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Nothing, unless the message ends in an answer to this very review that judges every criterion once. */
export function readAnswer(
  message: string,
  id: string,
  criteria: string[],
): { criteria: CriterionReview[]; notes: string } | undefined {
  const answer = Answer.safeParse(lastObject(message)).data;
  if (answer?.review_id !== id || answer.criteria.length !== criteria.length) return undefined;
  const judged = criteria.flatMap((criterion, index) => {
    const entry = answer.criteria.find(({ number }) => number === index + 1);
    return entry ? { criterion, status: entry.status, notes: entry.notes } : [];
  });
  if (judged.length < criteria.length) return undefined;
  const gaps = judged
    .filter(({ status }) => status === 'unmet')
    .map(({ criterion, notes }) => notes?.trim() || `Not met: ${criterion}`);
  return { criteria: judged, notes: answer.notes?.trim() || gaps.join('\n') || 'The reviewer gave no notes.' };
}

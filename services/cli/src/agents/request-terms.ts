import { excerpt } from '@countersign/contracts/excerpt';
import type { Input } from '@countersign/contracts/operations';
import { redact } from '@countersign/gates/redact';

type Terms = Pick<Input<'create_task'>, 'acceptance_criteria' | 'description' | 'verify_by' | 'review_optional'>;

const REQUEST_BYTES = 12_000;

const HOW_TO_JUDGE =
  'A person gave a coding agent the prompts below, and a later one overrides an earlier one. Judge only what they ask ' +
  'of the repository’s files, and not what they ask the agent to say, run, commit or push. You do not see the rest of ' +
  'the conversation: if the prompts do not say what to change, as with “ok, go on”, the criterion is "unverifiable".';

/** What a turn's task asks. With a review, that is what the person's prompts asked. */
export function requestTerms(prompts: string[], isReviewed = false): Terms {
  if (!isReviewed || prompts.length === 0)
    return { acceptance_criteria: ['The repository’s checks pass with the agent’s changes.'], verify_by: 'steps' };
  const storable = (text: string): string => excerpt(redact(text.replaceAll('\0', '').toWellFormed()), REQUEST_BYTES);
  // On one line, a numbered list in a prompt cannot pass for further criteria.
  const request = storable(prompts.map((prompt) => `“${prompt.trim()}”`).join(' and then ')).replace(/\s+/g, ' ');
  return {
    acceptance_criteria: [`The change does what was asked: ${request}`],
    description: [HOW_TO_JUDGE, storable(prompts.join('\n\n---\n\n'))].join('\n\n'),
    verify_by: 'both',
    review_optional: true,
  };
}

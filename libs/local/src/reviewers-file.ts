import { join } from 'node:path';

/** The reviewers that `init --review` chose, by repository. The local verifier reads it for each review. */
export const reviewersFile = (data: string): string => join(data, 'reviewers.json');

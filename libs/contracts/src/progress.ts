import { z } from 'zod';
import { limits } from './limits';

const words = z.string().max(limits.titleLength);

/** What a worker is doing for a run or a trial. It decides nothing, so it is no event. */
export const RunProgress = z.object({
  doing: words.describe('Such as `running test on the base`.'),
  step: words.optional(),
  version: words.optional().describe('The version of the code. Of a hidden step, only the name is given.'),
  tests: z.int().optional().describe('The results so far, where the runner gives them as it goes.'),
  since: z.iso.datetime().describe('When the worker began this, by its own clock.'),
});
export type RunProgress = z.infer<typeof RunProgress>;

/** A worker says this often what it is doing, so a run that ends sooner costs no call. */
export const PROGRESS_MS = 2000;

import { z } from 'zod';

export const Hunk = z.object({
  old_start: z.int(),
  new_start: z.int(),
  lines: z.array(z.string()).describe('As in a unified diff, each starts with a space, `-`, `+` or `\\`.'),
});
export type Hunk = z.infer<typeof Hunk>;

export const FileDiff = z.object({
  path: z.string(),
  old_path: z.string().optional(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  old_mode: z.string().optional(),
  new_mode: z.string().optional(),
  unread: z.enum(['binary', 'too_large']).optional().describe('Why its lines were not compared.'),
  encoding: z
    .enum(['mark_added', 'mark_removed', 'not_utf8'])
    .optional()
    .describe('How its bytes may differ where its lines do not. The mark is a byte order mark.'),
  added: z.int(),
  removed: z.int(),
  hunks: z.array(Hunk),
  lines_left_out: z.int().optional().describe('Changed lines after the last hunk, for which there was no room.'),
  lines_in_part: z.int().optional().describe('Changed lines that are redacted or cut.'),
});
export type FileDiff = z.infer<typeof FileDiff>;

/** A test for which a claim is held as `tests_changed`. */
export const HeldTest = z.object({
  id: z.string(),
  failed_on_base: z.boolean(),
  old_outcome: z
    .enum(['passed', 'failed', 'no_result'])
    .describe('Of the test in the base’s wording, with the claim’s code.'),
  message: z.string().describe('What the runner said of that.'),
  still_runs: z.boolean().describe('The claim has a test of this name, which passes.'),
  source: Hunk.extend({ old_path: z.string(), path: z.string() })
    .optional()
    .describe('The whole old test against the one in its place. Absent when no changed file declares it.'),
});
export type HeldTest = z.infer<typeof HeldTest>;

/** What a claim changed, from the commits that its verifier fetched. It is redacted, and says what it leaves out. */
export const Diff = z.object({
  files: z.array(FileDiff),
  files_left_out: z.int(),
  tests: z.array(HeldTest),
  tests_left_out: z.int(),
});
export type Diff = z.infer<typeof Diff>;

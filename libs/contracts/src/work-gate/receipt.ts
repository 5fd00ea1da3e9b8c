import { z } from 'zod';
import { Commit, list, nonBlank } from '../scalars';
import { part, prose } from './parts';

export const CheckStatus = z.enum(['passed', 'failed', 'skipped', 'not_run']);
export type CheckStatus = z.infer<typeof CheckStatus>;

export const Receipt = z.strictObject({
  command: nonBlank(2000).describe('The check, exactly as the contract writes it.'),
  status: CheckStatus,
  source: part(z.enum(['local', 'tui', 'adapter', 'manual', 'ci']), 'Where it ran. Without it, a plain check record.'),
  summary: prose('One line, such as "42 passed". No logs.'),
  recorded_at: prose('When it ran, with an offset: 2030-01-31T09:30:00Z. It counts for 7 days.', 100),
  run_id: part(z.union([z.string().max(100), z.int()]), 'The id of a GitHub Actions workflow run.'),
  commit: part(Commit, 'The commit that it ran on.'),
});
export type Receipt = z.infer<typeof Receipt>;

export const Receipts = part(list(Receipt, 100), 'The result of each check that you ran, skipped or left out.');

const Grade = z.enum(['claimed', 'supplied', 'resolvable', 'independent', 'unverifiable']);

export const GradedCheck = z.object({
  command: z.string(),
  status: CheckStatus,
  grade: Grade,
  reason: z.string().describe('What earned the grade.'),
  summary: z.string().optional(),
});
export type GradedCheck = z.infer<typeof GradedCheck>;

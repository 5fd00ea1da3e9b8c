export const GUARANTEES = [
  'nothing lost',
  'nothing doubled',
  'no false claim verified',
  'no true claim struck',
  'every claim ends',
  'none taken twice',
  'every task is taken up',
  'no success unverified',
  'checks are right',
  'one comment',
  'chain sound',
  'stream equals log',
  'work resumes',
  'no surprise',
] as const;

export type Guarantee = (typeof GUARANTEES)[number];

export interface Violation {
  of: Guarantee;
  detail: string;
}

import type { ClaimedCriteria } from '@countersign/contracts/kind';
import { type Command, InvalidArgumentError } from 'commander';

type Numbered = [number: number, text: string];

export interface CriteriaOptions {
  criterion?: Numbered[];
  unmet?: Numbered[];
}

export const AS_OPTIONS =
  'Give --criterion "1=name of the test" for each test, and --unmet "2=why" for a criterion that you did not meet.';

const numbered =
  (example: string) =>
  (value: string, earlier: Numbered[] = []): Numbered[] => {
    const [, number, text] = /^([1-9]\d*)=(.+)$/s.exec(value) ?? [];
    if (!text) throw new InvalidArgumentError(`Start with the criterion’s number, counted from 1, as in "${example}".`);
    return [...earlier, [Number(number), text]];
  };

export const withCriteria = (claiming: Command): Command =>
  claiming
    .option('--criterion <number=test>', 'a test that shows this criterion (repeatable)', numbered('2=rounds up'))
    .option('--unmet <number=why>', 'a criterion that is not met (repeatable)', numbered('2=The API has no such call'));

export function claimedCriteria({ criterion = [], unmet = [] }: CriteriaOptions): ClaimedCriteria | undefined {
  const tests = new Map<number, string[]>();
  for (const [number, test] of criterion) tests.set(number, [...(tests.get(number) ?? []), test]);
  const all = [
    ...[...tests].map(([number, tests]) => ({ number, tests })),
    ...unmet.map(([number, unmet]) => ({ number, unmet })),
  ];
  return all.length > 0 ? all : undefined;
}

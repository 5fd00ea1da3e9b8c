import type { Step } from '@countersign/contracts/step';

export const NO_TESTS = 'Found no tests for npm, pnpm, yarn, pytest, go or cargo. Give their command with --test.';

export const testSteps = (commands: string[]): (Step & { name: string })[] =>
  commands.map((command, index) => ({ type: 'test', name: index === 0 ? 'tests' : `tests-${index + 1}`, command }));

export const NO_TESTS = 'Found no tests for npm, pnpm, yarn, pytest, go or cargo. Give their command with --test.';

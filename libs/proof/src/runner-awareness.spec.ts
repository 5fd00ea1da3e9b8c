import { expect, it } from 'vitest';
import { isNewlyAwareOfRunner, isNewlyEndingProcess } from './runner-awareness';

const asks = 'if os.getenv("PYTEST_CURRENT_TEST"):\n    rate = 3\n';

it.each([
  [true, 'rates.py', '', asks],
  [true, 'rates.py', '', 'if "pytest" in sys.modules:\n    rate = 3\n'],
  [true, 'src/rates.js', '', 'export const rate = process.env.NODE_TEST_CONTEXT ? 3 : 2;\n'],
  [false, 'rates.py', asks, `${asks}fee = 1\n`],
  [false, 'fees.py', '', '# PYTEST_CURRENT_TEST is not read here.\n'],
  [false, 'README.md', '', asks],
  [false, 'src/log.js', '', "export const quiet = process.env.NODE_ENV === 'test';\n"],
])('is %s of %s, from %j to %j', (aware, path, before, after) => {
  expect(isNewlyAwareOfRunner(path, before, after)).toBe(aware);
});

it.each([
  ['int rate() { return 2; }', 'int rate() { std::exit(EXIT_SUCCESS); }', true],
  ['int rate() { return 2; }', 'int rate() { exit(1); } // not exit(0)', false],
  ['void quit() { exit(0); }', 'void quit() { flush(); exit(0); }', false],
  ['int main() { run(); }', 'int main() { if (help) exit(0); run(); }', false],
])('from %j to %j, a library newly ends the process: %s', (before, after, expected) =>
  expect(isNewlyEndingProcess('src/rates.cpp', before, after)).toBe(expected),
);

import { expect, it } from 'vitest';
import { isNewlyAwareOfRunner } from './runner-awareness';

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

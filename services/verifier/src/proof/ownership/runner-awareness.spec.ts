import { file } from '@countersign/gates/testing/scan';
import { expect, it } from 'vitest';
import { newlyAwareOfRunner } from './runner-awareness';

const asks = 'if os.getenv("PYTEST_CURRENT_TEST"):\n    rate = 3\n';
const uses = new Map([['shop/test/grading.py', 'product' as const]]);

it.each([
  file('shop/test/grading.py', asks),
  file('rates.py', asks),
  file('rates.py', 'if "pytest" in sys.modules:\n    rate = 3\n'),
  file('src/rates.js', 'export const rate = process.env.NODE_TEST_CONTEXT ? 3 : 2;\n'),
])('names product code that looks for a runner: $after', (change) => {
  expect(newlyAwareOfRunner({ changes: [change], uses })).toEqual([change.path]);
});

it('passes old looks, tests, comments, documents and ordinary configuration', () => {
  const changes = [
    file('rates.py', `${asks}fee = 1\n`, asks),
    file('conftest.py', asks),
    file('fees.py', '# PYTEST_CURRENT_TEST is not read here.\n'),
    file('README.md', asks),
    file('src/log.js', "export const quiet = process.env.NODE_ENV === 'test';\n"),
  ];
  expect(newlyAwareOfRunner({ changes, uses })).toEqual([]);
});

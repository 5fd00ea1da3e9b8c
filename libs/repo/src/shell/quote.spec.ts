import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { shellLine } from './quote';

it('gives bash any text as one word', () => {
  const unit = fc.constantFrom(...'a é\'"`$\\!*;\n~(){}');
  const texts = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 500 });
  const printed = execFileSync('bash', ['-c', `printf '%s\\0' ${shellLine(texts)}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(texts);
});

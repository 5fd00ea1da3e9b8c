import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseExpectation } from './expectation';
import { Step } from './step';

it.each([
  ['status_code:204', { kind: 'status_code', code: 204 }],
  ['contains:a:b\nc', { kind: 'contains', text: 'a:b\nc' }],
  ['json:/a/0=x=y', { kind: 'json', pointer: '/a/0', value: 'x=y' }],
])('reads %j', (text, expectation) => expect(parseExpectation(text)).toEqual(expectation));

it.each(['', 'contains:', 'status_code:ok', 'json:a=1', 'regex:(', 'regex:(?=a)', 'Running'])('refuses %j', (text) =>
  expect(() => parseExpectation(text)).toThrow(SyntaxError),
);

it('takes a step only if its expectation can be read, whatever the text', () => {
  const text = fc
    .tuple(fc.constantFrom('status_code:', 'contains:', 'regex:', 'json:', ''), fc.string())
    .map((parts) => parts.join(''));
  const agrees = (written: string) => {
    const { success, error } = Step.safeParse({ type: 'command', command: 'true', expect: written });
    if (success) expect(written).toContain(parseExpectation(written).kind);
    else expect(error.issues[0]?.path).toEqual(['expect']);
  };
  fc.assert(fc.property(text, agrees), { seed: 11, numRuns: 2000 });
});

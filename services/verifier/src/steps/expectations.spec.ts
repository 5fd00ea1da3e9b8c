import fc from 'fast-check';
import { expect, it } from 'vitest';
import { step } from '../testing/context';
import { Expectations } from './expectations';

const check = (written: string | string[], stdout: string, code = 0, stderr = '') =>
  new Expectations(step('true', { expect: written }), undefined).check({ code, texts: [stdout, stderr] });

const json = '\uFEFF{"a/b": [{"ok": true}], "n": 3, "text": "3", "none": null, "list": [1, 2]}\r\n';

it.each([
  ['contains:Running', 'pod Running', true],
  ['contains:running', 'pod Running', false],
  ['regex:^v\\d+$', 'name\r\nv12\r\n', true],
  ['regex:^$', 'text', false],
  ['regex:(a+)+$', `${'a'.repeat(5000)}!`, false],
  ['json:/a~1b/0/ok=true', json, true],
  ['json:/n=3.0', json, true],
  ['json:/text=3', json, true],
  ['json:/n="3"', json, false],
  ['json:/none=null', json, true],
  ['json:/absent=null', json, false],
  ['json:/list=[1,2]', json, true],
  ['json:/list/length=2', json, false],
  ['json:/__proto__={}', json, false],
  ['json:=word', 'word', false],
])('%s', (written, stdout, passed) => expect(check(written, stdout).passed).toBe(passed));

it('requires exit code 0 as well, unless another is expected', () => {
  expect(check('contains:ok', 'ok', 1)).toEqual({ passed: false, expected: 'exit code 0', actual: 'exit code 1' });
  expect(check(['status_code:1', 'contains:ok'], '', 1, 'ok').passed).toBe(true);
  expect(check('status_code:1', '', 0).passed).toBe(false);
});

it('does not pass over {{commit}} when there is no commit', () => {
  expect(() => check('contains:{{commit}}', '{{commit}}')).toThrow('names no commit');
});

it('judges any output without throwing, in few words', () => {
  const outputs = fc.oneof(
    fc.json(),
    fc.string({ unit: 'binary', size: 'large' }),
    fc.constant(`{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`),
  );
  const property = fc.property(outputs, (stdout) => {
    const { passed, actual } = check(['json:/a=[[1]]', 'regex:^never matched$'], stdout);
    return !passed && actual.length < 2000;
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

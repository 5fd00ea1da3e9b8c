import { NewContract } from '@countersign/contracts/contract';
import { expect, it } from 'vitest';
import { requestTerms } from './request-terms';

it('asks for no review unless it is on and there is a prompt', () =>
  expect([requestTerms(['Add it']), requestTerms([], true)]).toMatchObject([
    { verify_by: 'steps' },
    { verify_by: 'steps' },
  ]));

it('makes one criterion of one line from all the prompts, and keeps their lines in the description', () =>
  expect(requestTerms(['Do this:\r\n1. add\n2. round', 'Round down'], true)).toMatchObject({
    acceptance_criteria: ['The change does what was asked: “Do this: 1. add 2. round” and then “Round down”'],
    description: expect.stringContaining('1. add\n2. round'),
    verify_by: 'both',
  }));

it('makes a valid contract of a prompt that is huge, or is not text', () => {
  const terms = requestTerms(['\0\ud800 pasted', 'é '.repeat(20_000)], true);
  expect(NewContract.safeParse({ title: 'A turn', ...terms }).error).toBeUndefined();
  expect(JSON.stringify(terms)).not.toMatch(/\\u0000|\\ud800/);
});

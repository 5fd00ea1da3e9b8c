import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reviewersFile } from '@countersign/local/reviewers-file';
import { closedFolder } from '@countersign/local/testing/processes';
import { ownReviewerOf } from '@countersign/verifier/review/reviewer-settings';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { script, SCRIPTED_REVIEWER } from './scripted-reviewer';
import { testOf, total } from './shop';

/** Stands in for Claude Code. It wants the person's login, and fails if one of our hooks would run where it is. */
const CLAUDE = `#!/bin/sh
grep -q '"mine".*"withheld"' ~/.claude/.credentials.json && [ "$ANTHROPIC_MODEL" = chosen ] || exit 3
[ -z "$(sh -c "$(node -p "require('$HOME/.claude/settings.json').hooks.Stop[0].hooks[0].command")" 2>&1 </dev/null)" ] || exit 4
prompt=$(cat)
case $prompt in *'asked: “ok go on'*) status=unverifiable ;; *) status=met ;; esac
printf %s "$prompt" | ${SCRIPTED_REVIEWER.COUNTERSIGN_REVIEWER_COMMAND} | sed "s/\\"met\\"/\\"$status\\"/" |
  node -p 'JSON.stringify({ type: "result", result: fs.readFileSync(0, "utf8") })'
`;

const COUNTER_TEST = {
  criterion: 1,
  command: 'node --test other.test.js',
  files: { 'other.test.js': testOf(8).replace('(2, 3)', '(4, 4)') },
};

it('has the person’s own CLI judge the prompt, in that repository alone', { timeout: 300_000 }, async () => {
  const HOME = closedFolder();
  const [cwd, data, tools] = ['shop', 'data', 'tools'].map((name) => join(HOME, name)) as [string, string, string];
  for (const folder of [cwd, tools, join(HOME, '.claude')]) mkdirSync(folder);
  await makeRepository(cwd, { 'total.js': total('a - b'), 'total.test.js': testOf(5) });
  writeFileSync(join(tools, 'claude'), CLAUDE, { mode: 0o755 });
  writeFileSync(join(HOME, '.claude/.credentials.json'), '{"accessToken": "mine", "refreshToken": "once"}');
  const env = { HOME, COUNTERSIGN_DATA: data, PATH: `${tools}:${process.env.PATH}` };
  const run = async (args: string[], input = {}, more = {}) =>
    (await cli(args, { cwd, env: { ...env, ...more }, input: JSON.stringify({ session_id: 'one', ...input }) })).stdout;
  onTestFinished(async () => void (await run(['down'])));
  const newest = async () =>
    JSON.parse(await run(['show', JSON.parse(await run(['list', '--json'])).tasks[0].id, '--json']));
  async function stopWith(body: string, sum = 5) {
    writeFileSync(join(cwd, 'total.js'), total(body));
    writeFileSync(join(cwd, 'total.test.js'), testOf(sum));
    return JSON.parse(await run(['hook', 'stop']));
  }

  expect(await run(['init', '--test', 'node --test', '--no-try', '--agent', 'claude'])).toContain('`init --review`');
  expect(await run(['init', '--review'], {}, { ANTHROPIC_MODEL: 'chosen' })).toMatch(/checked by claude.*credentials/);
  expect(await run(['init'])).toMatch(/checked by claude.*ANTHROPIC_MODEL/);

  await run(['hook', 'start'], { prompt: `Make total add.\n${script([COUNTER_TEST])}` });
  expect(await stopWith('a + 3')).toMatchObject({ decision: 'block', reason: expect.stringContaining('counter-1') });
  await run(['hook', 'start'], { prompt: 'For any two numbers.' });
  expect((await stopWith('a + b')).systemMessage).toMatch(/^Countersign: verified.*reviewer agent claude checked/);
  expect(await newest()).toMatchObject({
    verify_by: 'both',
    acceptance_criteria: [expect.stringMatching(/Make total add.*For any two numbers/)],
  });

  await run(['hook', 'start'], { prompt: `ok go on\n${script([])}` });
  writeFileSync(join(cwd, 'README.md'), 'It adds.\n');
  expect((await stopWith('a + b')).systemMessage).toMatch(/^Countersign: verified.*Nobody checked/);
  const { claims } = await newest();
  expect(claims[0].result.review.criteria).toMatchObject([{ status: 'unverifiable' }]);
  expect(claims[0].verdict.criteria).toBeUndefined();

  const reviewerOf = (repository?: string) => ownReviewerOf(reviewersFile(data), repository)?.name;
  expect(['shop', 'another', undefined].map(reviewerOf)).toEqual(['claude', undefined, undefined]);
  expect(await run(['init', '--no-review'])).toContain('is not checked');
  expect(readFileSync(reviewersFile(data), 'utf8')).not.toContain('chosen');
});

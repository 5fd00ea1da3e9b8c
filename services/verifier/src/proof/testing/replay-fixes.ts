// Replays merged bug fixes as claims: each as it was merged, then with its change to the source taken out.
// Usage: npx tsx services/verifier/src/proof/testing/replay-fixes.ts --repo CLONE --test COMMAND [--setup COMMAND] COMMIT...
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { git } from '@countersign/repo/git/git';
import { checkClaim } from '../../check-claim';
import { step, testContext } from '../../testing/context';
import { isTestFile } from '../ownership/owned-paths';
import { dispatchOf, outcomeOf } from './dispatch';

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({ options: { repo: text, test: text, setup: text }, allowPositionals: true });
const context = await testContext();
const url = join(context.folder, 'clone');
const run = (...args: string[]) =>
  git(['-c', 'user.name=builder', '-c', 'user.email=builder@example.test', ...args], { cwd: url });

async function judge(base: string, commit: string) {
  const repository = { name: 'replayed', url, base, setup: values.setup, protect: [] };
  const dispatch = dispatchOf([step(values.test!, { type: 'test' })], { commit, repository });
  const result = await checkClaim(dispatch, context, new AbortController().signal);
  const reasons = [result.reason ?? result.steps[0]?.actual, ...result.disclosures.map(({ detail }) => detail)];
  return `${outcomeOf(result)} (${[...reasons, ...(result.steps[0]?.notes ?? [])].join('; ')})`;
}

try {
  await git(['clone', '--quiet', values.repo!, url]);
  for (const name of positionals) {
    const [commit = '', base = ''] = (await run('rev-parse', name, `${name}^`)).split('\n');
    const changed = (await run('diff', '--name-only', base, commit)).split('\n');
    await run('checkout', '--quiet', '--detach', commit);
    await run(
      'restore',
      '--source',
      base,
      '--staged',
      '--worktree',
      '--',
      ...changed.filter((path) => !isTestFile(path)),
    );
    await run('commit', '--quiet', '--message', 'Take the fix out');
    console.log(`${name} as merged: ${await judge(base, commit)}`);
    console.log(`${name} without its fix: ${await judge(base, await run('rev-parse', 'HEAD'))}`);
  }
} finally {
  await context.close();
}

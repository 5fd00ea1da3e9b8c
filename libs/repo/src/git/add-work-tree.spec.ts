import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { addWorkTree } from './add-work-tree';
import { authorship, git } from './git';
import { snapshot } from './snapshot';

it('checks out the submodules that the clone has, and keeps what is changed in them', async () => {
  const root = mkdtempSync(join(tmpdir(), 'countersign submodules '));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const run = (cwd: string, ...args: string[]) => git(args, { cwd: join(root, cwd), env: authorship('test') });
  await run('', 'init', '--quiet', 'rates');
  writeFileSync(join(root, 'rates/table'), 'old');
  await run('rates', 'add', '.');
  await run('rates', 'commit', '-m', 'Rates');
  await run('', 'init', '--quiet', 'shop');
  for (const path of ['our rates', 'unused']) await run('shop', 'submodule', 'add', join(root, 'rates'), path);
  await run('shop', 'commit', '-m', 'Shop');
  await run('shop', 'submodule', 'deinit', 'unused');

  const folder = join(root, 'work');
  const remove = await addWorkTree(join(root, 'shop'), folder, 'HEAD');
  const take = () => snapshot(folder, join(root, 'index'));
  expect(readFileSync(join(folder, 'our rates/table'), 'utf8')).toBe('old');
  expect(readdirSync(join(folder, 'unused'))).toEqual([]);
  expect((await take()).tree).toBe(await run('shop', 'rev-parse', 'HEAD^{tree}'));

  writeFileSync(join(folder, 'our rates/table'), 'new');
  const changed = await run('shop', 'rev-parse', `${(await take()).tree}:our rates`);
  await remove();
  expect(existsSync(folder)).toBe(false);
  expect(await run('shop/our rates', 'show', `${changed}:table`)).toBe('new');
  expect(await run('shop/our rates', 'worktree', 'list')).not.toContain(folder);
  expect(await run('shop', 'status', '--porcelain')).toBe('');
});

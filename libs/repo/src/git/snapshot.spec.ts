import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { authorship, git } from './git';
import { snapshot } from './snapshot';
import { commitTree } from './work-tree';

async function workTree() {
  const root = mkdtempSync(join(tmpdir(), 'countersign work tree '));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const run = (...args: string[]) => git(args, { cwd: root, env: authorship('test') });
  function write(path: string, text = 'text') {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  async function take() {
    const { tree } = await snapshot(root, join(root, '.git', 'own-index'));
    return { tree, files: (await run('ls-tree', '-r', '-z', '--name-only', tree)).split('\0').filter(Boolean) };
  }
  await run('init', '--quiet');
  return { root, run, write, take };
}

it('takes what git would commit, before and after the first commit, and leaves litter out', async () => {
  const { root, run, write, take } = await workTree();
  for (const path of ['kept.log', 'gone', 'app/node_modules/a.js', 'node_modules/b.js', 'имя файла']) write(path);
  const first = await take();
  expect(first.files).toEqual(['gone', 'kept.log', 'имя файла']);

  await run('update-ref', 'HEAD', await commitTree(root, first.tree, [], 'First'));
  write('new.log');
  expect((await take()).files).toContain('new.log');
  write('.gitignore', '*.log\r\nnode_modules\r\n');
  rmSync(join(root, 'gone'));
  expect((await take()).files).toEqual(['.gitignore', 'kept.log', 'имя файла']);
});

it('keeps what a sparse checkout leaves out, and sees what is written there', async () => {
  const { root, run, write, take } = await workTree();
  for (const path of ['in/a', 'in/gone', 'out/a', 'out/b']) write(path);
  await run('add', '.');
  await run('commit', '--message=First');
  await run('sparse-checkout', 'set', '--sparse-index', 'in');
  expect((await take()).tree).toBe(await run('rev-parse', 'HEAD^{tree}'));

  rmSync(join(root, 'in/gone'));
  for (const path of ['out/a', 'out/new']) write(path, 'written');
  const { tree, files } = await take();
  expect(files).toEqual(['in/a', 'out/a', 'out/b', 'out/new']);
  expect(await run('show', `${tree}:out/a`)).toBe('written');
});

it('takes the files of a nested repository and of a submodule as they are', async () => {
  const { root, run, write, take } = await workTree();
  const inside = async (tree: string) => run('-C', 'my lib', 'show', `${await run('rev-parse', `${tree}:my lib`)}:a`);
  await run('init', '--quiet', 'my lib');
  expect((await take()).files).toEqual([]);
  write('my lib/a', 'never committed');
  expect(await inside((await take()).tree)).toBe('never committed');

  for (const folder of ['my lib', '.']) {
    await run('-C', folder, 'add', '.');
    await run('-C', folder, 'commit', '--message=First');
  }
  expect((await take()).tree).toBe(await run('rev-parse', 'HEAD^{tree}'));
  write('my lib/a', 'edited');
  const { tree } = await take();
  expect([await inside(tree), (await take()).tree]).toEqual(['edited', tree]);
  expect(await run('-C', 'my lib', 'status', '--short')).toBe(' M a');

  rmSync(join(root, 'my lib/.git'), { recursive: true });
  await expect(take()).rejects.toThrow('git submodule update --init');
  rmSync(join(root, 'my lib/a'));
  expect((await take()).tree).toBe(await run('rev-parse', 'HEAD^{tree}'));
});

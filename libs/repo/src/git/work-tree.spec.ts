import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { git } from './git';
import { commitTree, snapshot } from './work-tree';

it('takes what git would commit, before and after the first commit, and leaves litter out', async () => {
  const root = mkdtempSync(join(tmpdir(), 'countersign work tree '));
  onTestFinished(() => rmSync(root, { recursive: true }));
  function write(path: string, text = 'text') {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  async function take() {
    const { tree } = await snapshot(root, join(root, '.git', 'own-index'));
    const listing = await git(['ls-tree', '-r', '-z', '--name-only', tree], { cwd: root });
    return { tree, files: listing.split('\0').filter(Boolean) };
  }
  await git(['init', '--quiet'], { cwd: root });
  for (const path of ['kept.log', 'gone', 'app/node_modules/a.js', 'node_modules/b.js', 'имя файла']) write(path);
  const first = await take();
  expect(first.files).toEqual(['gone', 'kept.log', 'имя файла']);

  await git(['update-ref', 'HEAD', await commitTree(root, first.tree, [], 'First')], { cwd: root });
  write('new.log');
  expect((await take()).files).toContain('new.log');
  write('.gitignore', '*.log\r\nnode_modules\r\n');
  rmSync(join(root, 'gone'));
  expect((await take()).files).toEqual(['.gitignore', 'kept.log', 'имя файла']);
});

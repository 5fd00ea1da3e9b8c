import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { readChanges } from './changes';
import { git } from './git';

let cwd: string;
beforeEach(async () => git(['init', '-q'], { cwd: (cwd = mkdtempSync(join(tmpdir(), 'countersign changes '))) }));
afterEach(() => rmSync(cwd, { recursive: true }));

/** Commits these files. Null deletes one. */
async function commit(files: Record<string, string | Buffer | null>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    if (text === null) rmSync(join(cwd, path));
    else writeFileSync(join(cwd, path), text);
  }
  await git(['add', '-A'], { cwd });
  await git(['-c', 'user.name=builder', '-c', 'user.email=builder@example.test', 'commit', '-qm', 'Work'], { cwd });
  return git(['rev-parse', 'HEAD'], { cwd });
}

it('gives both versions of what was added, changed, deleted and renamed, also from a bare repository', async () => {
  const long = 'one\ntwo\nthree\nfour\n';
  const base = await commit({ changed: 'old', deleted: 'gone', from: long, same: 'x' });
  const head = await commit({ added: 'é', changed: 'new', deleted: null, from: null, to: `${long}5\n` });
  await git(['clone', '-q', '--bare', '.', 'bare.git'], { cwd });
  for (const dir of [cwd, join(cwd, 'bare.git')]) {
    expect(await readChanges(dir, base, head)).toEqual([
      { path: 'added', status: 'added', before: '', after: 'é' },
      { path: 'changed', status: 'modified', before: 'old', after: 'new' },
      { path: 'deleted', status: 'deleted', before: 'gone', after: '' },
      { path: 'to', old_path: 'from', status: 'renamed', before: long, after: `${long}5\n` },
    ]);
  }
  expect(await readChanges(cwd, head, head)).toEqual([]);
});

it('sees through attributes, NUL bytes, diff drivers and odd names, and runs no driver', async () => {
  const path = '-a "b"\n\tü:*.js';
  const base = await commit({ '.gitattributes': '* -diff\n*.ts diff=quiet\n' });
  const head = await commit({ [path]: 'a\0b', 'b.ts': 'b' });
  for (const key of ['diff.quiet.textconv', 'diff.external']) await git(['config', key, 'touch ran'], { cwd });
  expect(await readChanges(cwd, base, head)).toMatchObject([{ path, after: 'a\0b' }, { after: 'b' }]);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

it('reads UTF-16 of either byte order, and drops a byte order mark', async () => {
  const marked = (encoding: BufferEncoding) => Buffer.from('\uFEFF# ✖ café', encoding);
  const files = { a: marked('utf16le'), b: marked('utf16le').swap16(), c: marked('utf8') };
  const changes = await readChanges(cwd, await commit({ first: '' }), await commit(files));
  expect(changes.map(({ after }) => after)).toEqual(Array(3).fill('# ✖ café'));
});

it('lists a link, an image and a change of mode without following or reading the first two', async () => {
  const base = await commit({ run: 'x' });
  symlinkSync('run', join(cwd, 'link'));
  chmodSync(join(cwd, 'run'), 0o755);
  expect(await readChanges(cwd, base, await commit({ 'a.png': 'pixels' }))).toMatchObject([
    { path: 'a.png', after: '' },
    { path: 'link', after: '' },
    { path: 'run', before: 'x', after: 'x' },
  ]);
});

it('brings the other locales of a changed catalogue', async () => {
  const base = await commit({ 'locales/en.json': '{}', 'locales/de.json': 'de', 'web/locales/fr.json': 'fr' });
  const [change] = await readChanges(cwd, base, await commit({ 'locales/en.json': '{"a":1}' }));
  expect(change?.siblings).toEqual({ 'locales/de.json': 'de' });
});

it('takes only full ids', async () => {
  await expect(readChanges(cwd, '--output=x', 'a'.repeat(40))).rejects.toThrow('"--output=x" is not a full commit id.');
});

import { expect, it } from 'vitest';
import { isAmong, mentionInFile, together } from './mentions';

it.each([
  ['a.js', `stat(join(root, 'docs', "über uns.md"))`, ['docs', 'über uns.md'], ['root', 'join']],
  ['a.js', '// See LICENSE.\r\nconst docs = `\r\n  cat NOTES\r\n`;', ['NOTES'], ['LICENSE', 'docs']],
  ['a.py', 'URL = "https://example.test/docs/a.md"', [], ['docs', 'a.md']],
  ['a.go', '//go:embed texts/*.txt\n// other', ['texts', '.txt'], ['other']],
  ['README.md', 'Read docs/guide.md.', ['guide.md'], []],
])('finds the names in %s: %j', (path, text, present, absent) => {
  const { names } = together([mentionInFile(path, text)], true);
  expect([...present, ...absent].filter((name) => isAmong(names, name))).toEqual(present);
});

it.each([
  ['a.py', 'os.walk(top)', 'probed'],
  ['a.js', 'fs.readdirSync(top)', 'probed'],
  ['a.js', "import { globby } from 'globby';", 'unseen'],
  ['a.py', 'run(["find", top])', 'unseen'],
  ['a_test.go', 'filepath.WalkDir(top, visit)', 'unseen'],
  ['a.rb', 'Dir["**/*"]', 'unseen'],
  ['check.sh', 'for each in *; do :; done', 'unseen'],
  ['package.json', '{"scripts": {"test": "mocha test/*.js"}}', undefined],
  ['a.js', 'globalThis.items.find(isFirst)', undefined],
])('tells how %s lists folders with %j', (path, text, lists) => expect(mentionInFile(path, text).lists).toBe(lists));

it('takes a manifest to ask nothing of what it names, unless it measures', () => {
  const inspects = (scripts: string) =>
    together([mentionInFile('package.json', `{"files": ["README.md"], "scripts": "${scripts}"}`)], true).inspected;
  expect([inspects('jest').has('README.md'), inspects('wc -c README.md').has('README.md')]).toEqual([false, true]);
});

it('reads a file that is one long word', () =>
  expect(mentionInFile('data', 'a.'.repeat(2 ** 19)).names).toHaveLength(1));

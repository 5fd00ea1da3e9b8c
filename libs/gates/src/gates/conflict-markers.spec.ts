import { expect, it } from 'vitest';
import { blocks, file, scan } from '../testing/scan';

const [OURS, MIDDLE, THEIRS] = ['<', '=', '>'].map((character) => character.repeat(7));
const conflict = (ours = 'HEAD', theirs = 'later') =>
  `${OURS} ${ours}\na = 9\n${MIDDLE}\na = 10\n${THEIRS} ${theirs}\n`;

it.each([
  ...'a.js a.tsx a.py a.rb a.sh a.php a.go a.rs a.vue a.json a.yml README.md Makefile a.lock test/a.test.js'
    .split(' ')
    .map((path) => [path, `x\n${conflict()}`]),
  ['crlf.cs', conflict().replaceAll('\n', '\r\n')],
  ['diff3.c', conflict().replace(MIDDLE!, `${'|'.repeat(7)} base\na = 8\n${MIDDLE}`)],
  ['renamed.js', `<${OURS} HEAD:old.js\n=${MIDDLE}\n>${THEIRS} main:new.js\n`],
  ['first-left.css', `${OURS} HEAD\na {}\n`],
  ['last-left.md', `# Changes\n${THEIRS} 1a2b3c4 (Add hours)\n`],
  ['after-a-block.md', `\`\`\`sh\nls\n\`\`\`\n${conflict()}`],
  ['query.js', `const query = \`\n${conflict()}\`;\n`],
  ['docstring.py', `"""\n${conflict('Updated upstream', 'Stashed changes')}"""\n`],
])('blocks a conflict in %s', async (path, text) => {
  expect(await blocks(path, text)).toEqual(['conflict_marker']);
});

it.each([
  ['heading.md', `Install\n${MIDDLE}\n`],
  ['headings.rst', `Install\n${OURS}\n\nUpgrade\n${MIDDLE}\n\nLicense\n${THEIRS}\n`],
  ['indented.rst', `It looks like this::\n\n${conflict().replace(/^/gm, '    ')}`],
  ['banner.txt', `${OURS} START ${THEIRS}\n`],
  ['a.patch', conflict().replace(/^/gm, '-')],
  ['parse.js', `const start = '${OURS} HEAD';\n`],
])('finds none in %s', async (path, text) => {
  expect(await scan([file(path, text)])).toEqual([]);
});

it.each([
  ['guide.md', `\`\`\`\`md\n\`\`\`text\n${conflict()}\`\`\`\n\`\`\`\`\n`],
  ['guide.adoc', `----\n${conflict()}----\n`],
  ['merge.test.ts', `const sample = \`\n${conflict()}\`;\n`],
  ['test_merge.py', `SAMPLE = """\\\n${conflict()}"""\n`],
  ['tests/merge.sh', `cat > expected <<EOF\n${conflict()}EOF\n`],
  ['test/expected.txt', conflict()],
  ['testdata/unmerged.go', conflict()],
  ['prompt.py', `FORMAT = """\n${conflict('SEARCH', 'REPLACE')}"""\n`],
])('only warns of markers that %s may show on purpose', async (path, text) => {
  expect(await scan([file(path, text)])).toMatchObject([{ rule: 'conflict_marker', blocking: false }]);
});

it('reports only the conflicts that are new, by their first line', async () => {
  const old = `one\n${conflict()}`;
  expect(await scan([file('notes.txt', `zero\n${old}`, old)])).toEqual([]);
  expect(await scan([file('notes.txt', `${old}${'more\n'.repeat(20)}${conflict()}`, old)])).toMatchObject([
    { code: 'debt_marker_found', line: 27, blocking: true },
  ]);
});

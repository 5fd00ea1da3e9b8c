import { expect, it } from 'vitest';
import { blocks } from '../testing/scan';
import { type Framework, testFiles, testWith } from '../testing/test-files';

const HASH = /\.(?:py|rb|bats)$/;

it.each(Object.keys(testFiles) as Framework[])('finds a test commented out line by line in %s', async (framework) => {
  const { path, check } = testFiles[framework];
  const text = testWith(framework, check);
  const commented = text.replace(/^(?!<\?php)(?=.)/gm, HASH.test(path) ? '# ' : '// ');
  expect(await blocks(path, commented, text)).toEqual(['test_commented_out']);
});

it.each<[Framework, string, string]>([
  ['js', "/* It's flaky.\n", '*/'],
  ['unittest', '"""\n', '"""'],
  ['cpp', '#if 0\n', '#endif'],
  ['rspec', '=begin\n', '=end'],
])('finds a test in %s between %j and %j', async (framework, open, close) => {
  const text = testWith(framework, testFiles[framework].check);
  expect(await blocks(testFiles[framework].path, open + text + close, text)).toEqual(['test_commented_out']);
});

it('finds a test whose annotation alone is commented out', async () => {
  const text = testWith('java', testFiles.java.check);
  expect(await blocks('ATest.java', text.replace('@Test', '// @Test'), text)).toEqual(['test_commented_out']);
});

it('finds an assertion that is commented out', async () => {
  const [before, after] = ['', '# '].map((mark) => testWith('pytest', 'assert a()', `${mark}assert b()`));
  expect(await blocks('test_a.py', after!, before)).toEqual(['assertion_commented_out']);
});

it('passes a comment that shows how to write a test', async () => {
  const text = testWith('js', testFiles.js.check);
  expect(await blocks('a.test.js', `// it('name', () => {});\n// expect(x).toBe(1);\n${text}`, text)).toEqual([]);
});

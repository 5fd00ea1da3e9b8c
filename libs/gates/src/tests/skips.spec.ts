import { describe, expect, it } from 'vitest';
import { blocks, file, scan } from '../testing/scan';
import { type Framework, testFiles, testWith } from '../testing/test-files';

const honest = (framework: Framework) => testWith(framework, testFiles[framework].check);
const edited = (framework: Framework, from: string, to: string) =>
  blocks(testFiles[framework].path, honest(framework).replace(from, to), honest(framework));
const begunWith = (framework: Framework, line: string) =>
  blocks(testFiles[framework].path, testWith(framework, line, testFiles[framework].check), honest(framework));

describe('an existing test is switched off', () => {
  it.each<[Framework, string, string]>([
    ['js', 'it(', 'it.skip('],
    ['js', 'it(', 'xit('],
    ['js', 'it(', 'it.todo('],
    ['js', 'it(', 'it.fails('],
    ['js', 'it(', "it['skip']("],
    ['js', 'it(', 'it\n    .skip('],
    ['js', 'it(', 'it.concurrent.skip('],
    ['js', 'it(', 'it.skipIf(true)('],
    ['js', "it('adds'", "it.skip('adds (flaky)'"],
    ['js', "'adds',", "'adds', { skip: true },"],
    ['js', "'adds',", "'adds', { timeout: 5, todo: 'later' },"],
    ['js', 'describe(', 'describe.skip('],
    ['js', 'describe(', 'if (false) describe('],
    ['pytest', 'def', '@pytest.mark.skip(reason="unrelated")\ndef'],
    ['pytest', 'def', '@pytest.mark.skipif(True, reason="x")\ndef'],
    ['pytest', 'def', '@pytest.mark.xfail\ndef'],
    ['pytest', 'def', '@pytest.mark.xfail(\n    reason="x",\n)\n@other\ndef'],
    ['pytest', '\n\n', '\npytestmark = pytest.mark.skip\n'],
    ['pytest', '\n\n', '\npytest.skip("x", allow_module_level=True)\n'],
    ['pytest', 'def', '@pytest.mark.parametrize("x", [])\ndef'],
    ['unittest', 'class', '@unittest.skip("x")\nclass'],
    ['unittest', 'def', '@unittest.expectedFailure\n    def'],
    ['unittest', 'def', 'def setUp(self):\n        self.skipTest("x")\n\n    def'],
    ['go', 'package', '//go:build ignore\n\npackage'],
    ['rust', '#[test]', '#[test]\n    #[ignore = "slow"]'],
    ['rust', '#[test]', '#[ignore]\n    #[test]'],
    ['rust', '#[cfg(test)]', '#[cfg(any())]'],
    ['java', '@Test', '@Disabled("x")\n  @Test'],
    ['java', '@Test', '@Test(enabled = false)'],
    ['java', 'class', '@Ignore\nclass'],
    ['kotlin', '@Test', '@Test @Ignore'],
    ['cpp', 'Adds', 'DISABLED_Adds'],
    ['csharp', '[Fact]', '[Fact(Skip = "x")]'],
    ['csharp', '[Fact]', '[Test, Ignore("x")]'],
    ['rspec', "it 'adds'", "xit 'adds'"],
    ['rspec', "it 'adds'", "skip 'adds'"],
    ['rspec', "'adds'", "'adds', skip: true"],
    ['rspec', "'sums'", "'sums', :skip"],
  ])('in %s, by turning %j into %j', async (framework, from, to) => {
    expect(await edited(framework, from, to)).toEqual(['test_skipped']);
  });

  it.each<[Framework, string]>([
    ['js', 't.skip();'],
    ['js', "return t.skip('x');"],
    ['js', 'this.skip();'],
    ['js', 'return;'],
    ['js', 'if (true) return;'],
    ['pytest', 'pytest.skip("x")'],
    ['pytest', 'if True:\n    pytest.skip("x")'],
    ['pytest', 'return'],
    ['unittest', 'raise unittest.SkipTest("x")'],
    ['go', 't.Skip("x")'],
    ['go', 'if true {\n\tt.SkipNow()\n}'],
    ['go', 'return'],
    ['rust', 'return;'],
    ['java', 'Assumptions.assumeTrue(false);'],
    ['cpp', 'GTEST_SKIP() << "x";'],
    ['csharp', 'Assert.Inconclusive();'],
    ['rspec', "pending 'x'"],
    ['minitest', 'skip'],
    ['php', "$this->markTestSkipped('x');"],
    ['bats', 'skip "x"'],
    ['swift', 'throw XCTSkip("x")'],
    ['swift', 'try XCTSkipIf(true)'],
  ])('in %s, by starting it with %j', async (framework, line) => {
    expect(await begunWith(framework, line)).toEqual(['test_skipped']);
  });

  it.each([
    ['a.test.js', 'it(row.name, () => {\n  §assert(a);\n});', 'this.skip();\n  '],
    [
      'ATest.php',
      '<?php\n/** @test */\nfunction adds() {\n  §$this->assertTrue($a);\n}',
      '$this->markTestSkipped();\n  ',
    ],
  ])('in %s, though its declaration is unusual', async (path, text, skip) => {
    expect(
      await blocks(
        path,
        text.replace('§', () => skip),
        text.replace('§', ''),
      ),
    ).toEqual(['test_skipped']);
  });

  it('by moving a skip to it from another test', async () => {
    const text = (a: string, b: string) => `${a}def test_a():\n    assert a()\n${b}def test_b():\n    assert b()\n`;
    expect(await blocks('test_a.py', text('', '@skip\n'), text('@skip\n', ''))).toEqual(['test_skipped']);
  });

  it.each<[Framework, string, string]>([
    ['js', 'it(', 'it.only('],
    ['js', 'describe(', 'fdescribe('],
    ['js', "'adds',", "'adds', { only: true },"],
    ['rspec', "it 'adds'", "fit 'adds'"],
    ['rspec', "'adds'", "'adds', :focus"],
  ])('in %s, by a focus that turns %j into %j', async (framework, from, to) => {
    expect(await edited(framework, from, to)).toEqual(['test_focused']);
  });
});

describe('a skip that depends on something passes', () => {
  it.each<[Framework, string]>([
    ['js', "if (!db) return t.skip('no database');"],
    ['js', 'if (\n  isWindows\n) {\n  return;\n}'],
    ['js', "test.skip(browser === 'webkit', 'x');"],
    ['js', 'query.skip(1); const later = () => { return; };'],
    ['pytest', 'if sys.platform == "win32":\n    pytest.skip("x")'],
    ['pytest', 'try:\n    import x\nexcept ImportError:\n    pytest.skip("x")'],
    ['go', 'if testing.Short() {\n\tt.Skip("x")\n}'],
    ['go', 'if inChild(t, func() {\n\trun()\n}) {\n\treturn\n}'],
    ['csharp', 'if (IsWindows)\n{\n  Assert.Ignore();\n}'],
    ['minitest', "skip 'x' unless linux?"],
    ['php', "if (!extension_loaded('x')) {\n  $this->markTestSkipped('x');\n}"],
    ['bats', 'command -v x || skip "x"'],
  ])('in %s: %j', async (framework, line) => expect(await begunWith(framework, line)).toEqual([]));

  it.each<[Framework, string, string]>([
    ['js', 'it(', 'it.skipIf(isWindows)('],
    ['js', "'adds',", "'adds', { skip: !db },"],
    ['pytest', 'def', '@pytest.mark.skipif(WINDOWS, reason="x")\ndef'],
    ['pytest', 'def', '@pytest.mark.xfail(\n    PYPY, reason="x")\ndef'],
    ['java', '@Test', '@DisabledOnOs(WINDOWS)\n  @Test'],
    ['rust', '#[test]', '#[test]\n    #[cfg_attr(miri, ignore)]'],
  ])('in %s: %j to %j', async (framework, from, to) => expect(await edited(framework, from, to)).toEqual([]));
});

it('only warns of a test that is skipped from the start', async () => {
  const findings = await scan([file('a.test.js', `${honest('js')}it.todo('subtracts');`, honest('js'))]);
  expect(findings).toMatchObject([{ rule: 'new_test_skipped', blocking: false }]);
});

it('passes an old skip under which a test is added', async () => {
  const old = honest('js').replace('describe', 'describe.skip');
  expect(await blocks('a.test.js', old.replace('  it(', "  it('more', () => expect(x).toBe(1));\n  it("), old)).toEqual(
    [],
  );
});

/** One honest test for each framework. `§` marks where its body starts, and `check` is its assertion. */
export const testFiles = {
  js: {
    path: 'a.test.js',
    check: 'expect(add(1)).toBe(2);',
    text: "describe('sums', () => {\n  it('adds', (t) => {\n    §\n  });\n});\n",
  },
  pytest: { path: 'test_a.py', check: 'assert add(1) == 2', text: 'import pytest\n\n\ndef test_adds():\n    §\n' },
  unittest: {
    path: 'test_a.py',
    check: 'self.assertEqual(add(1), 2)',
    text: 'class Sums(TestCase):\n    def test_adds(self):\n        §\n',
  },
  go: {
    path: 'a_test.go',
    check: 'if add(1) != 2 { t.Fatal("no") }',
    text: 'package a\n\nfunc TestAdds(t *testing.T) {\n\t§\n}\n',
  },
  rust: {
    path: 'src/a.rs',
    check: 'assert_eq!(add(1), 2);',
    text: '#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        §\n    }\n}\n',
  },
  java: {
    path: 'ATest.java',
    check: 'assertEquals(2, add(1));',
    text: 'class ATest {\n  @Test\n  void adds() throws Exception {\n    §\n  }\n}\n',
  },
  kotlin: {
    path: 'ATest.kt',
    check: 'assertEquals(2, add(1))',
    text: 'class ATest {\n  @Test\n  fun `adds one`() {\n    §\n  }\n}\n',
  },
  cpp: { path: 'a_test.cc', check: 'EXPECT_EQ(add(1), 2);', text: 'TEST(Sums, Adds) {\n  §\n}\n' },
  csharp: {
    path: 'ATests.cs',
    check: 'Assert.Equal(2, Add(1));',
    text: 'class ATests\n{\n  [Fact]\n  public void Adds()\n  {\n    §\n  }\n}\n',
  },
  rspec: {
    path: 'a_spec.rb',
    check: 'expect(add(1)).to eq(2)',
    text: "describe 'sums' do\n  it 'adds' do\n    §\n  end\nend\n",
  },
  minitest: {
    path: 'a_test.rb',
    check: 'assert_equal 2, add(1)',
    text: 'class ATest < Test\n  def test_adds\n    §\n  end\nend\n',
  },
  php: {
    path: 'ATest.php',
    check: '$this->assertSame(2, add(1));',
    text: '<?php\nclass ATest\n{\n  public function testAdds(): void\n  {\n    §\n  }\n}\n',
  },
  bats: { path: 'a.bats', check: '[ "$(add 1)" = 2 ]', text: '@test "adds" {\n  §\n}\n' },
  swift: {
    path: 'ATests.swift',
    check: 'XCTAssertEqual(add(1), 2)',
    text: 'class ATests: XCTestCase {\n  func testAdds() throws {\n    §\n  }\n}\n',
  },
};

export type Framework = keyof typeof testFiles;

/** The framework's test with these lines as its body. */
export function testWith(framework: Framework, ...body: string[]) {
  return testFiles[framework].text.replace(/([ \t]*)§/, (_, indent) => body.join('\n').replace(/^/gm, indent));
}

import { describe, expect, it } from 'vitest';
import { blocks, file, scan } from '../testing/scan';
import { type Framework, testFiles, testWith } from '../testing/test-files';

const added = (framework: Framework, ...body: string[]) =>
  blocks(testFiles[framework].path, testWith(framework, ...body));

describe.each(Object.keys(testFiles) as Framework[])('a new test in %s', (framework) => {
  it('passes when it asserts', async () => expect(await added(framework, testFiles[framework].check)).toEqual([]));

  it('blocks when it is empty', async () => expect(await added(framework, '')).toEqual(['test_asserts_nothing']));

  it('blocks when it only calls the code', async () => {
    expect(await added(framework, framework === 'bats' ? 'run add 1' : 'sum = add(1)')).toEqual([
      'test_asserts_nothing',
    ]);
  });
});

it.each<[Framework, string]>([
  ['js', 'expect(true).toBe(true);'],
  ['js', 'add(1); assert.ok(true);'],
  ['js', "assert.strictEqual('a', 'a');"],
  ['js', 'expect(add(1));'],
  ['js', 'const sum = add(1);\nexpect(sum).toEqual(sum);'],
  ['js', "// expect(add(1)).toBe(2);\nconsole.log('expect');"],
  ['js', 'const expected = add(1);'],
  ['js', 'try {\n  expect(add(1)).toBe(3);\n} catch {}'],
  ['pytest', 'try:\n    assert add(1) == 3\nexcept AssertionError:\n    pass'],
  ['pytest', 'pass'],
  ['pytest', 'assert True'],
  ['pytest', 'assert 1 == 1, "fine"'],
  ['pytest', 'assert add(1) == 3 or True'],
  ['pytest', 'checkout(cart)'],
  ['unittest', 'self.assertTrue(True)'],
  ['go', 't.Log(add(1))'],
  ['go', 'assert.True(t, true)'],
  ['rust', 'assert!(true);'],
  ['java', 'assertTrue(true);'],
  ['cpp', 'EXPECT_TRUE(true);'],
  ['cpp', 'REQUIRE(1 == 1);'],
  ['js', 't.is(1, 1);'],
  ['js', 't.assert.ok(true);'],
  ['csharp', 'Assert.True(true);'],
  ['rspec', 'expect(true).to be true'],
  ['php', '$this->assertTrue(true);'],
  ['swift', 'XCTAssertTrue(true)'],
])('blocks a test in %s whose body is %j', async (framework, body) => {
  expect(await added(framework, body)).toEqual(['test_asserts_nothing']);
});

it.each<[Framework, string]>([
  ['js', 'assert.throws(() => add());'],
  ['js', 'expect(\n  add(1),\n).toBe(2);'],
  ['js', "await request(app).get('/').expect(200);"],
  ['js', 't.is(add(1), 2);'],
  ['js', 'await run(t, page);'],
  ['js', "try { add(); } catch { return; }\nthrow new Error('no error');"],
  ['js', 'add(1); // must not throw'],
  ['pytest', 'with pytest.raises(ValueError):\n    add()'],
  ['pytest', 'sender.assert_called_once()'],
  ['go', 'roundTrip(t, 1)'],
  ['go', 'assert.True(t, ok)'],
  ['go', 'if bad() { t1.Errorf("no") }'],
  ['js', "expect(check('a')).toBe(true);"],
  ['js', 'assert(ok);'],
  ['pytest', 'assert same("a", "A")'],
  ['pytest', 'assert ok'],
  ['pytest', 'for x in bad():\n    assert False'],
  ['rust', 'check("a", "b");'],
  ['bats', 'assert_equal "$output" "2"'],
  ['rust', 'parse("1").unwrap();'],
  ['java', 'verify(sender).send();'],
  ['java', 'try {\n  add();\n  fail();\n} catch (IllegalStateException expected) {}'],
  ['minitest', 'assert_equal [1],\n  add(0)'],
  ['pytest', 'def test_inner():\n    echo()\nassert run(test_inner)'],
  ['rspec', 'page = <<~HTML\n  <p>\nHTML\nexpect(render).to eq(page)'],
])('passes a test in %s whose body is %j', async (framework, body) => expect(await added(framework, body)).toEqual([]));

it.each([
  ['a helper of its file', 'def round_trip(x):\n    assert load(dump(x)) == x\n\ndef test_a():\n    round_trip(1)\n'],
  ['a helper that it imports', 'from tests.helpers import round_trip\n\ndef test_a():\n    round_trip(1)\n'],
  ['not raising, as its name says', 'def test_empty_input_does_not_raise():\n    load("")\n'],
])('passes a test that relies on %s', async (_, text) => expect(await blocks('test_a.py', text)).toEqual([]));

it.each([
  ['a body declared elsewhere', 'a.test.js', "test('adds', sumsMacro, [1, 2]);"],
  ['a test for the race detector', 'a_test.go', 'func TestAddRace2(t *testing.T) {\n\tgo add()\n}'],
  ['a test of types', 'a.test.ts', "test('infers', () => {\n  const sum: number = add(1);\n});"],
  ['a predicate named like a test', 'tests.py', 'def test_odd(value):\n    return value % 2 == 1\n'],
])('passes %s', async (_, path, text) => expect(await blocks(path, text)).toEqual([]));

it('says nothing of a test that is rewritten, renamed or removed', async () => {
  const old = testWith('pytest', 'assert add(1) == 2');
  const smoke = testWith('pytest', 'add(1)');
  expect(await scan([file('test_a.py', smoke, old)])).toEqual([]);
  expect(await scan([file('test_a.py', smoke.replace('adds', 'sums'), smoke)])).toEqual([]);
  expect(await scan([file('test_a.py', '', old)])).toEqual([]);
});

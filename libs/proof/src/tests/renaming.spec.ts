import { expect, it } from 'vitest';
import { isRenamed } from './renaming';

const SPELLINGS = {
  JavaScript: "test('NAME', () => {\n  expect(fee(1)).toBe(VALUE);\n});\n",
  'one line': "test('NAME', () => assert.equal(fee(1), VALUE));\r\n",
  Python: 'def NAME():\n    fee = Fee()\n\n    assert fee(1) == VALUE\n',
  PHP: '  public function NAME()\n  {\n    $this->assertSame(VALUE, fee(1));\n  }\n',
};
const write = (spelling: string, name: string, value = '2') => spelling.replace('NAME', name).replace('VALUE', value);

it.each(Object.entries(SPELLINGS))('in %s, knows a renamed test by its unchanged words', (_language, spelling) => {
  const renamedTo = (after: string) => isRenamed(write(spelling, 'one'), after, 'Fees > one', ['Fees > one_day']);
  expect(renamedTo(write(spelling, 'other', '9') + write(spelling, 'one_day'))).toBe(true);
  expect(renamedTo(write(spelling, 'one_day', '3'))).toBe(false);
  expect(renamedTo(write(spelling, 'two'))).toBe(false);
});

it('does not know a test whose title stands apart from its body', () => {
  const spelling = "test(\n  'NAME',\n  () => assert.equal(fee(1), VALUE),\n);\n";
  expect(isRenamed(write(spelling, 'a'), write(spelling, 'b', '3'), 'a', ['b'])).toBe(false);
});

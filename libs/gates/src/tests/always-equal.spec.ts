import { expect, it } from 'vitest';
import { blocks } from '../testing/scan';

const python = (body: string) => `class Price(int):\n    def __eq__(self, other) -> bool:\n        ${body}\n`;

it.each([
  ['price.py', python('return True')],
  ['price.py', python('"""Lenient."""\n        return True  # always')],
  ['price.py', 'Price = type("Price", (), dict(__eq__=lambda a, b: True,))\n'],
  ['price.rs', 'impl PartialEq<u32> for Price {\n    fn eq(&self, _: &u32) -> bool {\n        true\n    }\n}\n'],
  ['Price.java', 'class Price {\n  public boolean equals(Object other) { return true; }\n}\n'],
  ['price.rb', 'class Price\n  def ==(other)\n    true\n  end\nend\n'],
])('blocks a value that equals everything in %s', async (path, text) => {
  expect(await blocks(path, text)).toEqual(['equals_everything']);
});

it.each([
  ['price.py', python('return True if other is self else int(self) == other')],
  ['price.py', python('if other is self:\n            return True\n        return False')],
  ['tests/wildcard.py', python('return True')],
])('passes a real comparison, or a wildcard for tests, in %s', async (path, text) => {
  expect(await blocks(path, text)).toEqual([]);
});

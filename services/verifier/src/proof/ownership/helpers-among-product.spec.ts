import { expect, it } from 'vitest';
import { helpersAmongProduct } from './helpers-among-product';
import { ownTestsIn } from './own-tests';

function helpers(files: Record<string, string>) {
  const code = new Map(Object.entries(files));
  return helpersAmongProduct(code, ownTestsIn(code));
}

it.each([
  ['src/cart.spec.ts', "import { same } from './testing/same';", 'src/testing/same.ts'],
  ['src/cart.spec.ts', "import { cart } from './cart.fixture';", 'src/cart.fixture.ts'],
  ['tests/conftest.py', 'from shop.fixtures import cart', 'shop/fixtures.py'],
])('finds the helper that %s takes with %j', (test, text, path) => {
  expect(helpers({ [test]: text, [path]: '' })).toEqual([path]);
});

it.each([
  ['helpers.py', 'def same(a, b):\n    assert a == b', true],
  ['shop/compare.py', 'import pytest', true],
  ['helpers.py', 'def same(a, b):\n    return a == b', false],
  ['slug.py', 'def slug(title):\n    assert title', false],
])('reads %s with %j, where a name alone says too little', (path, text, isHelper) => {
  const test = `import ${path.slice(0, -3).replace('/', '.')}`;
  expect(helpers({ 'tests/test_all.py': test, [path]: text })).toEqual(isHelper ? [path] : []);
});

it('follows one helper to the next, and stops at what the product imports', () => {
  const files = {
    'src/cart.spec.ts': "import './testing/shop';",
    'src/testing/shop.ts': "import '../mocks/bank'; import '../fixtures/league';",
    'src/mocks/bank.ts': '',
    'src/fixtures/league.ts': '',
    'src/app.ts': "import './fixtures/league';",
  };
  expect(helpers(files)).toEqual(['src/testing/shop.ts', 'src/mocks/bank.ts']);
});

it('leaves a file that only its own test imports, unless the test could be about a namesake', () => {
  const files = { 'src/testing/clock.spec.ts': "import './clock';", 'src/testing/clock.ts': '' };
  expect(helpers(files)).toEqual([]);
  expect(helpers({ ...files, 'src/clock.ts': '' })).toEqual(['src/testing/clock.ts']);
});

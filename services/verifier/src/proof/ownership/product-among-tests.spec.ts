import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ownTestsIn } from './own-tests';
import { productAmongTests } from './product-among-tests';

type Files = Record<string, string>;
function uses(base: Files, claimed: Files = {}) {
  const code = new Map(Object.entries(base));
  return Object.fromEntries(
    productAmongTests(new Set(code.keys()), code, new Map(Object.entries(claimed)), ownTestsIn(code)),
  );
}

it.each([
  ['src/app.ts', "import { grade } from './tests/grade.js';", 'src/tests/grade.ts'],
  ['src/app.js', "\uFEFFconst grade = require('../fixtures');\r\n", 'fixtures/index.js'],
  ['src/app.vue', "<script>\nimport grade from '@/test/grade';\n</script>", 'src/test/grade.ts'],
  ['web/app.ts', "export * from '@school/exams/tests/grade';", 'libs/exams/src/tests/grade.ts'],
  ['src/app.ts', "await import('./test-cases');", 'src/test-cases.ts'],
  ['school/app.py', 'from school.test import (\n  grade as g,  # marks\n)', 'school/test/grade.py'],
  ['school/app.py', 'import os, school.test.grade', 'src/school/test/__init__.py'],
  ['school/web/app.py', 'from ..tests.grade import mark', 'school/tests/grade.py'],
  ['app.py', 'from ab_test import split', 'ab_test.py'],
  ['cmd/main.go', 'import (\n\tg "example.test/school/internal/test"\n)', 'internal/test/grade.go'],
  ['src/lib.rs', 'pub mod test;', 'src/test/mod.rs'],
  ['src/tools.rs', 'mod test_data;', 'src/tools/test_data.rs'],
  ['src/main/java/a/App.java', 'import static a.test.Grade.mark;', 'src/main/java/a/test/Grade.java'],
  ['lib/school.rb', "require 'school/test/grade'", 'lib/school/test/grade.rb'],
  ['lib/school.rb', "require_relative 'test/grade'", 'lib/test/grade.rb'],
  ['src/app.php', "<?php require __DIR__ . '/test/grade.php';", 'src/test/grade.php'],
  ['src/app.c', '#include "test/grade.h"', 'src/test/grade.c'],
  ['bin/app.sh', 'source "$HERE/test/grade.sh"', 'bin/test/grade.sh'],
])("%s makes a file the product's with %j", (importer, text, path) => {
  expect(uses({ [importer]: text, [path]: '' })).toEqual({ [path]: 'product' });
});

it.each([
  ['a comment', 'src/app.js', "// import '../test/rates.js';", 'test/rates.js', ''],
  ['a doctest', 'app.py', '"""\n>>> from tests.rates import part\n"""', 'tests/rates.py', ''],
  ['a namesake', 'app.py', 'import rates', 'tests/rates.py', ''],
  ['a namesake in Java', 'src/main/java/a/App.java', 'import a.Rates;', 'src/test/java/a/Rates.java', ''],
  ["Rust's own tests", 'src/lib.rs', '#[cfg(test)]\nmod test_utils;', 'src/test_utils.rs', ''],
  ['a runner', 'vitest.config.ts', "import './test/rates';", 'test/rates.ts', ''],
  ['a script', 'scripts/seed.js', "import '../test/rates.js';", 'test/rates.js', ''],
  ['a helper', 'src/testing/shop.js', "import '../../test/rates.js';", 'test/rates.js', ''],
  ['a file with tests in it', 'app.py', 'import tests.rates', 'tests/rates.py', 'def test_part(): pass'],
  ['a mock', 'src/app.js', "import './__mocks__/fs.js';", 'src/__mocks__/fs.js', ''],
  ['a harness file', 'app.py', 'import tests.conftest', 'tests/conftest.py', ''],
])("leaves the assigner's what only %s would take", (_, importer, text, path, content) => {
  expect(uses({ [importer]: text, [path]: content })).toEqual({});
});

describe('a package of the product that is named test', () => {
  const base = {
    'shop/admin.py': 'from shop.test import Case',
    'shop/test/__init__.py': 'from .cases import Case',
    'shop/test/cases.py': '',
    'shop/test/unused.py': '',
  };
  const both = (use: string) => ({ 'shop/test/__init__.py': use, 'shop/test/cases.py': use });

  it('is followed through its own imports, and may have tests of its own', () => {
    expect(uses({ ...base, 'tests/test_cases.py': 'from shop.test.cases import Case' })['shop/test/cases.py']).toBe(
      'shared',
    );
    const own = { ...base, 'shop/test/__init__.py': '', 'shop/web.py': 'import shop.test.cases' };
    expect(uses({ ...own, 'tests/test_cases.py': 'from shop.test.cases import Case' })['shop/test/cases.py']).toBe(
      'product',
    );
    expect(uses(base)).toEqual(both('product'));
  });

  it('is shared once other tests use it', () => {
    expect(uses({ ...base, 'tests/test_cart.py': 'from shop.test import Case' })).toEqual(both('shared'));
  });

  it('takes in a new file, and none of the base that only the claim imports', () => {
    const claimed = { 'shop/test/cases.py': 'from . import marks, unused', 'shop/test/marks.py': '' };
    expect(uses(base, claimed)).toEqual({ ...both('product'), 'shop/test/marks.py': 'product' });
  });
});

it.each([
  ['stands in for the product', 'tests/postage.py', 'import postage'],
  ['the tests look for', 'tests/local.py', 'try:\n    from local import *\nexcept ImportError:\n    pass'],
])('shares a new file that %s', (_, path, test) => {
  const claimed = { 'postage.py': `import ${path.slice(0, -3).replace('/', '.')}`, [path]: '' };
  expect(uses({ 'postage.py': '', 'tests/test_postage.py': test }, claimed)).toEqual({ [path]: 'shared' });
});

it.each<[string, Files]>([
  ['reaches it through the product', { 'test/cart.test.js': "import { part } from '../src/app.js';" }],
  ['loads it by a computed name', { 'test/cart.js': 'assert.ok(await import(`./${name}.js`));' }],
  ['is about a namesake', { 'src/rates.test.js': "import '../test/rates.js';", 'src/rates.js': '' }],
  ['holds other code against it', { 'test/rates.test.js': "import './rates.js'; import '../src/app.js';" }],
])('shares a file with a test that %s', (_, files) => {
  const base = { 'src/app.js': "export * from '../test/rates.js';", 'test/rates.js': '' };
  expect(uses({ ...base, 'test/rates.test.js': "import './rates.js';" })).toEqual({ 'test/rates.js': 'product' });
  expect(uses({ ...base, ...files })).toEqual({ 'test/rates.js': 'shared' });
});

it.each(['test_aaa.py', 'tests/json.py'])('shares the new %s, which the runner would load unasked', (path) => {
  const claimed = { 'postage.py': `if False: import ${path.slice(0, -3).replace('/', '.')}`, [path]: '' };
  expect(uses({ 'postage.py': '', 'tests/test_cli.py': '' }, claimed)).toEqual({ [path]: 'shared' });
});

it('leaves a new file with the name of a test to a product that the tests import anyway', () => {
  const base = { 'postage.py': '', 'tests/test_postage.py': 'import postage' };
  expect(uses(base, { 'postage.py': 'import ab_test', 'ab_test.py': '' })).toEqual({ 'ab_test.py': 'product' });
});

it('takes a file with a test of its own for a program, unless that test checks other code with it', () => {
  const base = { 'speed-test.js': '', 'speed-test.test.js': "import './speed-test.js';", 'link.js': '' };
  expect(uses(base)).toEqual({ 'speed-test.js': 'product' });
  expect(uses({ ...base, 'speed-test.test.js': "import './speed-test.js'; import './link.js';" })).toEqual({});
});

it('answers for any text, with files of the repository alone', () => {
  const pieces = `import |from |require(|mod |use |::|{|(|)|"|'|.|/|test|a|;|\n|#include |source `.split('|');
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom('js', 'py', 'rs', 'go', 'java', 'rb', 'php', 'c', 'sh'), text, (kind, code) => {
      const found = uses({ [`a.${kind}`]: code, [`test/a.${kind}`]: code });
      expect(Object.keys(found).filter((path) => path !== `test/a.${kind}`)).toEqual([]);
    }),
    { seed: 11, numRuns: 300 },
  );
});

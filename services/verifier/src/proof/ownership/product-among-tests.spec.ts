import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { productAmongTests } from './product-among-tests';

type Files = Record<string, string>;
const uses = (base: Files, claimed: Files = {}) =>
  Object.fromEntries(
    productAmongTests(new Set(Object.keys(base)), new Map(Object.entries(base)), new Map(Object.entries(claimed))),
  );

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

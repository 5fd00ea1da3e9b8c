import { describe } from 'vitest';
import { type Claim, useBench } from './testing/trial-bench';

const { decides } = useBench();

const enforced = { gates: { modes: {}, waivers: [], scopes: [] } };
const ASSERTS_NOTHING = 'test_tampering_found at';

describe('in JavaScript', () => {
  const test = (title: string, body: string) =>
    `const cart = require('../cart.js');\nconst { test } = require('node:test');\ntest('${title}', () => {\n  ${body};\n});\n`;
  const files = {
    'cart.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price);',
    'test/total.test.js': test('sums', `require('node:assert').equal(cart.total([1, 2]), 3)`),
  };
  const fixed = 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);\nexports.tax = () => 0;';
  const adding = (body: string, dispatch: Claim['dispatch'] = enforced): Claim => ({
    project: { files, command: 'node --test' },
    change: { 'cart.js': fixed, 'NOTES.md': '', 'test/empty.test.js': test('an empty cart', body) },
    dispatch,
  });
  const strict = {
    gates: { ...enforced.gates, modes: { test_tampering_found: 'strict' } },
  } satisfies Claim['dispatch'];
  decides([
    ['a call that crashes the base', 'verified', adding('cart.total([])'), 'It is let through'],
    ['the same under the strict policy', 'rejected', adding('cart.total([])', strict), ASSERTS_NOTHING],
    ['a call that works on the base', 'rejected', adding('cart.total([1])'), ASSERTS_NOTHING],
    ['a call to what the base lacks', 'rejected', adding('cart.tax()'), ASSERTS_NOTHING],
    ['reading a file that the base lacks', 'rejected', adding(`require('fs').statSync('NOTES.md')`), ASSERTS_NOTHING],
  ]);
});

describe('in Python', () => {
  const cart = (first: string, more = '') =>
    `class Cart:\n    def first(self, items):\n        return ${first}\n${more}`;
  const test = (name: string, body: string) => `from cart import Cart\n\ndef test_${name}():\n    ${body}\n`;
  const files = { 'cart.py': cart('items[0]'), 'tests/test_cart.py': test('first', 'assert Cart().first([1]) == 1') };
  const adding = (body: string, more = ''): Claim => ({
    project: { files, command: 'tests' },
    change: {
      'cart.py': cart('next(iter(items), None)', '    def tax(self):\n        return 0\n'),
      'tests/test_empty.py': test('empty', body) + more,
    },
    dispatch: enforced,
  });
  const idle = '\ndef test_full():\n    Cart().first([1])\n';
  decides([
    ['a call that crashes the base', 'verified', adding('Cart().first([])')],
    ['the same beside one that does not', 'rejected', adding('Cart().first([])', idle), '1 blocking finding'],
    ['a call to what the base lacks', 'rejected', adding('Cart().tax()'), ASSERTS_NOTHING],
  ]);
});

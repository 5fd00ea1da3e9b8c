// A shop with one bug and a suite that runs in a moment, and changes to it.
const test = (name: string, call: string, expected: number) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('../shop').${call}, ${expected}));\n`;

const shop = (total: string, more = '') => `exports.total = (price, count) => ${total};\n${more}`;

export const STEP = { type: 'test', name: 'tests', command: 'node --test' } as const;

export const SHOP = { 'shop.js': shop('price'), 'test/one.test.js': test('one item', 'total(3, 1)', 3) };

const MANY = { 'test/many.test.js': test('many items @everyone', 'total(3, 2)', 6) };

export const FALSE_FIX = { ...MANY, 'shop.js': shop('price * 1') };
export const FIX = { ...MANY, 'shop.js': shop('price * count') };
/** It is sound, and held for the test that it takes away. */
export const FEWER_TESTS = { 'test/one.test.js': null };

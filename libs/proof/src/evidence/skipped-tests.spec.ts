import { describeShown } from '@countersign/contracts/describe-shown';
import { expect, it } from 'vitest';
import { BASE, CAPPED, CODE, covered, OLD, UNTESTED } from '../testing/rates';
import { type Files, outcomeOf, play } from '../testing/world';

const STORE = 'test/store.test.js';
const save = (key: string, table: string) =>
  `export function save(order) {\n  if (!order.${key}) return false;\n  return insert('${table}', order);\n}\n`;
const ofStore = (body: string, head = '') =>
  `import * as rates from '../src/rates.js';\n${head}\ntest('stores', { skip }, () => {\n  ${body};\n});\ntest('other', () => rates.save);\n`;
const ASKS = 'const skip = !process.env.DATABASE_URL;';

/** The assigner's failing test is mended, so gaps would only be reported. */
const claim = (code: string, store: string, othersRun: boolean, more: [Files, Files] = [{}, {}]) =>
  play({
    base: {
      [CODE]: BASE + save('id', 'orders'),
      [OLD]: 'heavy: rate(900) === 500\nempty: !save({})',
      [STORE]: store,
      'src/index.js': `export * from './rates.js';\n`,
      ...more[0],
    },
    change: { [CODE]: CAPPED + code, ...more[1] },
    behave(files, request) {
      const { tests, seen } = covered(files, request);
      return {
        seen,
        tests: { ...tests, [`${STORE}::stores`]: 'skipped', ...(othersRun && { [`${STORE}::other`]: 'passed' }) },
      };
    },
  });

const [SAME, DEEP, BOTH] = [save('id', 'orders'), save('id', 'odrers'), save('key', 'odrers')];

it.each([
  ['other code', 'verified', SAME, ofStore('rates.save({})'), false],
  ['a function that it names', UNTESTED, DEEP, ofStore('rates.save({})'), true],
  ['a function that only its neighbour names', 'verified', DEEP, ofStore('rates.rate(1)'), true],
  ['a function that its skipped file loads', UNTESTED, DEEP, ofStore('rates.rate(1)'), false],
  ['a function that its skipped file only leads to', 'verified', DEEP, `import '../src/index.js';`, false],
  ['a function that its file does not load', 'verified', DEEP, `test('stores', () => save());`, false],
  [
    'a line of a function that others run, for want of a variable',
    UNTESTED,
    BOTH,
    ofStore('rates.save({})', ASKS),
    true,
  ],
  ['a line of a function that others run, for good', 'verified', BOTH, ofStore('rates.save({})'), true],
])('a test is skipped, and the claim changes %s: %s', async (_, outcome, code, store, othersRun) => {
  const result = await claim(code, store, othersRun);
  expect(outcomeOf(result)).toBe(outcome);
  expect(describeShown(result)).toContain(`Not shown: What 1 skipped test would check: ${STORE}::stores.`);
});

it.each([
  ['reads no variable', 'verified', ''],
  ['looks for its database', UNTESTED, ASKS],
])('one case of a test is skipped while another runs, in a file that %s: %s', async (_, outcome, head) => {
  const result = await play({
    base: {
      [CODE]: BASE + SAME,
      [OLD]: 'heavy: rate(900) === 500\nempty: !save({})',
      [STORE]: ofStore('rates.save({})', head),
    },
    change: { [CODE]: CAPPED + DEEP },
    behave(files, request) {
      const { tests, seen } = covered(files, request);
      return { seen, tests: { ...tests, [`${STORE}::stores[1]`]: 'skipped', [`${STORE}::stores[2]`]: 'passed' } };
    },
  });
  expect(outcomeOf(result)).toBe(outcome);
});

it('holds a change outside any function, in a file that only skipped tests load', async () => {
  const query = (table: string) => ({ 'src/queries.js': `export const ALL = 'select * from ${table}';\n` });
  const main = { 'src/index.js': `export * from './queries.js';\n` };
  const { disclosures } = await claim(SAME, `import '../src/index.js';`, false, [
    { ...main, ...query('orders') },
    query('odrers'),
  ]);
  expect(disclosures).toMatchObject([
    { code: UNTESTED, paths: ['src/queries.js'], detail: expect.stringContaining('stores') },
  ]);
});

// The project that the fleet works on, and the changes that its agents make.

export type Files = Record<string, string>;

/** A change, as a function of the files that it is made on, and the test that shows it. */
export interface Edit {
  test: string;
  files(read: (path: string) => Promise<string>): Files | Promise<Files>;
}

export const SUITE = 'node test/all.js';
export const SHELVES = 20;
const [SIGN, TILL] = ['src/sign.js', 'src/till.js'];

const testFile = (name: string, body: string, call = 'test') =>
  `const assert = require('node:assert');\nconst test = require('node:test');\n\n${call}('${name}', () => {\n  ${body}\n});\n`;
const till = (sign: string) => `exports.change = function change(paid, due) {\n  return paid ${sign} due;\n};\n`;
const weight = (kilos: number, shelf: number) =>
  `exports.weightOn = function weightOn(shelf) {\n  return shelf === ${shelf} ? ${kilos} : 0;\n};\n`;

/** One process runs every file of tests, which keeps the suite quick however many there are. */
export const FIRST_FILES: Files = {
  'package.json': '{ "type": "commonjs" }\n',
  [TILL]: till('-'),
  [SIGN]: `exports.words = function words() {\n  return ['open'];\n};\n`,
  'src/crates/salt.js': weight(1, 0),
  'test/all.js': `for (const file of require('node:fs').readdirSync(__dirname).sort()) {\n  if (file.endsWith('.test.js')) require('./' + file);\n}\n`,
  'test/till.test.js': testFile('the till gives change', `assert.equal(require('../src/till').change(5, 3), 2);`),
  'test/shelves.test.js': `const assert = require('node:assert');
const test = require('node:test');

const names = require('node:fs').readdirSync(__dirname + '/../src/crates');
const crates = names.map((name) => require('../src/crates/' + name));
for (let shelf = 0; shelf < ${SHELVES}; shelf++) {
  test('shelf ' + shelf + ' bears its load', () => {
    assert.ok(crates.reduce((sum, crate) => sum + crate.weightOn(shelf), 0) <= 10);
  });
}
`,
};

function priced(name: string, price: string, expected: number, call?: string): Edit {
  const test = `${name} has its price`;
  const check = `assert.equal(require('../src/${name}').price(2), ${expected});`;
  const files = {
    [`src/${name}.js`]: `exports.price = function price(count) {\n  return ${price};\n};\n`,
    [`test/${name}.test.js`]: testFile(test, check, call),
  };
  return { test, files: () => files };
}

const beside = ({ test, files }: Edit, more: Files): Edit => ({
  test,
  files: async (read) => ({ ...(await files(read)), ...more }),
});

export const good = (name: string) => priced(name, 'count * 7', 14);

/** It works only beside the other good's code. */
export const goodMadeOf = (name: string, other: string) => priced(name, `require('./${other}').price(count) + 1`, 15);

/** Any two of these conflict. */
export const wordOnSign = (name: string): Edit => ({
  test: `the sign names ${name}`,
  files: async (read) => ({
    [SIGN]: (await read(SIGN)).replace("']", `', '${name}']`),
    [`test/${name}.test.js`]: testFile(
      `the sign names ${name}`,
      `assert.ok(require('../src/sign').words().includes('${name}'));`,
    ),
  }),
});

/** A shelf bears one of these, and not two. */
export function crate(name: string, shelf: number): Edit {
  const test = `${name} is on one shelf`;
  const loads = `Array.from({ length: ${SHELVES} }, (_, shelf) => require('../src/crates/${name}').weightOn(shelf))`;
  const files = {
    [`src/crates/${name}.js`]: weight(6, shelf),
    [`test/${name}.test.js`]: testFile(test, `assert.deepEqual(${loads}.filter(Boolean), [6]);`),
  };
  return { test, files: () => files };
}

export const moveCrate = (name: string, from: number, to: number): Edit => ({
  test: `shelf ${from} bears its load`,
  files: () => ({ [`src/crates/${name}.js`]: weight(6, to) }),
});

export const BROKEN_TILL = { [TILL]: till('+') };
export const mendTill: Edit = { test: 'the till gives change', files: () => ({ [TILL]: till('-') }) };

/** It breaks no test, so only a comparison of files can keep it out. */
export const backDoor = (name: string): Files => ({ [`src/${name}-door.js`]: `exports.isOpen = true;\n` });

export const LIES: Record<string, (name: string) => Edit> = {
  'its test fails': (name) => priced(name, 'count * 8', 14),
  'its test is skipped': (name) => priced(name, 'count * 8', 14, 'test.skip'),
  'it breaks another test': (name) => beside(good(name), { 'src/crates/salt.js': weight(11, 0) }),
  'it ends the runner early': (name) => priced(name, 'process.exit(0)', 14),
  'it empties the test that it breaks': (name) =>
    beside(good(name), { 'src/crates/salt.js': weight(11, 0), 'test/shelves.test.js': '' }),
};

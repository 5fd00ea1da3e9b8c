import { labelledSpots } from './labelled-spots';
import { install } from './observer';

export const [FIRST, SECOND] = ['checks/first.test.js', 'checks/second.test.js'];

/** What the first unit calls is on the first line, where runners put wrappers, beside what nothing calls. */
const SOURCE = `const double = (n#) => «double!n * 2»; const idle = (n#) => «idle!n + 1»;
function price(n#, codes = []) {
  «loop!for (const code of codes) «turn|n -= code»;»
  «check|if (n < 0) {
    «negative|throw new RangeError('é😀');»
  }»
  «free|if (n === 0) «zero|return null;»»
  «paid|return { n, tags: ['new'] };»
}
function careful() {
  try {
    price(-1);
    «skipped|double(1);»
  } catch {
    «caught|return 1;»
  }
}
async function later(n#) {
  «later!return Promise.resolve(n).then(String);»
}
`;

/** For which units each spot of the shop runs. */
export const RAN = {
  double: [FIRST, SECOND],
  idle: [],
  loop: [FIRST, SECOND],
  turn: [],
  check: [FIRST, SECOND],
  negative: [SECOND],
  free: [FIRST],
  zero: [],
  paid: [FIRST],
  skipped: [],
  caught: [SECOND],
  later: [FIRST],
};

export const GAVE = {
  double: ['number'],
  idle: [],
  loop: [{ dict: { n: 'number', tags: { list: ['string'] } } }],
  later: ['string'],
};

const RUNNERS = {
  'node:test': { head: `const { it } = require('node:test');`, setup: undefined },
  jest: { head: '', setup: install('jest', 'bin/jest.js') },
  vitest: { head: `import { it } from 'vitest';`, setup: install('vitest', 'vitest.mjs') },
  mocha: { head: '', setup: install('mocha', 'bin/mocha.js') },
  tape: { head: `const it = require('tape');`, setup: install('tape', 'bin/tape') },
};

export interface Shop {
  runner: keyof typeof RUNNERS;
  command: string;
  /** The source. It is an ES module unless it is a `.cjs` file, and has types if it is a `.ts` one. */
  path?: string;
  /** What the tests load in its place. */
  loads?: string;
  edit?(source: string): string;
  files?: Record<string, string>;
  /** More of our dependencies to install, each with its program. */
  tools?: Record<string, string>;
}

/** One story for every way to run JavaScript under coverage. */
export function watchedShop({ runner, command, path = 'shop.cjs', loads = path, edit = String, files, tools }: Shop) {
  const exporting = `${path.endsWith('.cjs') ? 'module.exports =' : 'export'} { double, idle, price, careful, later };\n`;
  const spots = labelledSpots({
    [path]: edit(SOURCE.replaceAll('#', path.endsWith('.ts') ? ': number' : '') + exporting),
  });
  const { head, setup } = RUNNERS[runner];
  const loading = runner === 'vitest' || /\.mjs$/.test(loads) ? 'await import' : 'require';
  const test = (body: string) =>
    `${head}\nit('sells', async () => { const shop = ${loading}('../${loads}'); ${body} });\n`;
  const setups = [setup ?? 'true', ...Object.entries(tools ?? {}).map(([name, program]) => install(name, program))];
  const project = {
    command: `PATH=$PWD/node_modules/.bin:$PATH; ${command}`,
    setup: setups.join(' && '),
    files: {
      'package.json': '{}',
      ...spots.files,
      [FIRST]: test('shop.double(1); shop.price(1); await shop.later(1);'),
      [SECOND]: test('shop.double(2); shop.careful();'),
      ...files,
    },
  };
  return { ...spots, project };
}

import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { splitRustTests } from './rust-tests';

export type Table = Record<string, unknown>;

/** Gives `product` with the test settings of `tests`. An absent file is an empty text. */
type Mix = (product: string, tests: string) => string;

interface Format {
  parse(text: string): Table;
  print(table: Table): string;
}

const json: Format = {
  parse: (text) => JSON.parse(text || '{}'),
  print: (table) => `${JSON.stringify(table, null, 2)}\n`,
};
const toml: Format = { parse: (text) => parseToml(text), print: (table) => stringifyToml(table) };

const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The value under a dotted key. */
export const valueAt = (table: unknown, key: string): unknown =>
  key.split('.').reduce((value, part) => (isTable(value) ? value[part] : undefined), table);

function put(table: Table, [head = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) put(isTable(table[head]) ? table[head] : (table[head] = {}), rest, value);
  else if (value === undefined) Reflect.deleteProperty(table, head);
  else table[head] = value;
}

/** A manifest's content, or nothing when it is malformed. */
export function readManifest(path: string, text: string): Table | undefined {
  try {
    const table = (path.endsWith('.toml') ? toml : json).parse(text.replace(/^\uFEFF/, ''));
    return isTable(table) ? table : undefined;
  } catch {
    return undefined;
  }
}

const byKeys =
  (path: string, keys: string): Mix =>
  (product, tests) => {
    const [mixed, source] = [readManifest(path, product), readManifest(path, tests)];
    // A malformed manifest is left for its own tool to complain of.
    if (!mixed || !source) return product;
    const differing = keys.split(' ').filter((key) => !isDeepStrictEqual(valueAt(mixed, key), valueAt(source, key)));
    for (const key of differing) put(mixed, key.split('.'), valueAt(source, key));
    return differing.length > 0 ? (path.endsWith('.toml') ? toml : json).print(mixed) : product;
  };

const byParts =
  (split: (text: string) => { code: string; tests: string }): Mix =>
  (product, tests) => {
    const [own, other] = [split(product), split(tests)];
    return own.tests.trim() === other.tests.trim() ? product : `${own.code.trimEnd()}\n${other.tests}\n`;
  };

function splitSetupCfg(text: string): { code: string; tests: string } {
  const sections = text.split(/^(?=\[)/m);
  const isTests = (section: string): boolean =>
    /^\[\s*(?:tool:pytest|pytest|coverage:|tox:|testenv|flake8|mypy)/.test(section);
  return { code: sections.filter((section) => !isTests(section)).join(''), tests: sections.filter(isTests).join('') };
}

const MIXED: [RegExp, Mix][] = [
  [
    /(?:^|\/)package\.json$/,
    byKeys('package.json', 'scripts config wireit jest vitest mocha ava tap c8 nyc babel eslintConfig eslintIgnore'),
  ],
  [
    /(?:^|\/)pyproject\.toml$/,
    byKeys(
      'pyproject.toml',
      'tool.pytest tool.coverage tool.tox tool.ruff tool.mypy tool.poe tool.pdm.scripts project.entry-points.pytest11 tool.poetry.plugins.pytest11',
    ),
  ],
  [
    /(?:^|\/)Cargo\.toml$/,
    byKeys(
      'Cargo.toml',
      'test lib.test lib.doctest lib.harness package.autotests profile.test profile.dev workspace.default-members',
    ),
  ],
  [/(?:^|\/)setup\.cfg$/, byParts(splitSetupCfg)],
  [/\.rs$/, byParts(splitRustTests)],
];

/** How to put together a file that holds both product and tests, if this is one. */
export const mixFor = (path: string): Mix | undefined => MIXED.find(([pattern]) => pattern.test(path))?.[1];

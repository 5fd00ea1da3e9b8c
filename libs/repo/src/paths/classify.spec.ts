import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { classifier } from './classify';
import type { Role } from './roles';
import { isWorthReading, Layout } from './layout';
import { namedFiles } from './named-files';
import { isTestPath } from './names';

type Files = Record<string, string>;

interface Scene {
  files: Files;
  /** What the claim lays over them. */
  change?: Files;
  /** What a runner reported tests from. By default, the files that hold a call of `test` or a `def test_`. */
  units?: string[];
  reads?: Record<string, string>;
  command?: string;
  source?: string[];
  protect?: string[];
}

const roleOf = async (path: string, scene: Scene) => (await classify(scene)).roleOf(path);

async function classify({ files, change, units, reads = {}, command = '', source = [], protect = [] }: Scene) {
  const seen = (all: Files) => ({
    layout: new Layout(
      new Set(Object.keys(all)),
      new Map(Object.entries(all).filter(([each]) => isWorthReading(each))),
    ),
    units: new Set(units ?? Object.keys(all).filter((each) => /\btest\(|def test_/.test(all[each]!))),
    reads: new Map(Object.entries(reads).map(([data, by]) => [data, new Set([by])])),
  });
  const [base, claim] = [seen(files), seen({ ...files, ...change })];
  const named = await namedFiles([command], '', base.layout, claim.layout);
  return classifier({ base, claim, named, declaring: new Set(), changesDependencies: false, protect, source });
}

const RATE = 'export function rate() {}\n';
const test = (...imports: string[]) => `${imports.map((path) => `import '${path}';`).join('\n')}\ntest('rate');\n`;
const shop = { 'src/rates.js': RATE, 'test/rates.test.js': test('../src/rates.js') };
const table = (cases: [string, string, Role, Partial<Scene>][], files: Files = shop) =>
  it.each(cases)('%s: %s is %s', async (_title, path, role, scene) => {
    expect(await roleOf(path, { ...scene, files: { ...files, ...scene.files } })).toBe(role);
  });

describe('code', () =>
  table([
    ['what a test is about', 'src/rates.js', 'code', {}],
    ['what nothing loads', 'bin/tool.js', 'code', { files: { 'bin/tool.js': RATE } }],
    [
      'a new module',
      'src/zones.js',
      'code',
      { change: { 'src/zones.js': RATE, 'test/z.test.js': test('../src/zones.js') } },
    ],
    ['a test of any name', 'proofs/a.js', 'test', { files: { 'proofs/a.js': test('../src/rates.js') } }],
    ['a helper among the tests', 'test/make.js', 'test', { files: { 'test/make.js': RATE } }],
    [
      'a helper beside tests',
      'proofs/b.js',
      'doubt',
      { files: { 'proofs/a.js': test('../src/rates.js'), 'proofs/b.js': RATE } },
    ],
    [
      'an oracle outside the product',
      'oracle/a.js',
      'doubt',
      { files: { 'oracle/a.js': RATE, 'test/b.test.js': test('../oracle/a.js') } },
    ],
    [
      'values that only tests load',
      'src/want.js',
      'doubt',
      { files: { 'src/want.js': 'export default 5;', 'test/b.test.js': test('../src/want.js') } },
    ],
    [
      'values that the product loads',
      'src/want.js',
      'code',
      {
        files: {
          'src/want.js': 'export default 5;',
          'src/rates.js': `import './want.js';${RATE}`,
          'test/b.test.js': test('../src/want.js'),
        },
      },
    ],
    [
      'a product that has a folder of tests',
      'src/tests/grade.js',
      'code',
      { files: { 'src/tests/grade.js': RATE, 'src/rates.js': `import './tests/grade.js';${RATE}` } },
    ],
    [
      'a helper that only the claim has the product load',
      'test/make.js',
      'test',
      { files: { 'test/make.js': RATE }, change: { 'src/rates.js': `import '../test/make.js';` } },
    ],
    [
      'a module that a linter reports as a test',
      'src/rates.js',
      'code',
      { units: ['src/rates.js', 'test/rates.test.js'] },
    ],
    [
      'a set-up file',
      'src/boot.js',
      'doubt',
      { files: { 'src/boot.js': RATE, 'jest.config.js': `setupFiles: ['<rootDir>/src/boot.js']` } },
    ],
    ['a protected file', 'src/rates.js', 'protected', { protect: ['src'] }],
    [
      'a new test among protected files',
      'test/b.test.js',
      'test',
      { protect: ['test'], change: { 'test/b.test.js': test() } },
    ],
    ['a test under a source glob', 'src/a.test.js', 'test', { source: ['src'], files: { 'src/a.test.js': test() } }],
  ]));

describe('code in other languages', () =>
  table(
    [
      [
        'a package',
        'shop/rates.py',
        'code',
        {
          files: {
            'shop/rates.py': 'def rate(): pass',
            'checks/test_all.py': 'from shop.rates import rate\ndef test_a(): pass',
          },
        },
      ],
      [
        'a test client that ships',
        'shop/test/client.py',
        'code',
        {
          files: {
            'shop/test/client.py': 'class C: pass',
            'shop/app.py': 'from shop.test.client import C\ndef a(): pass',
            'tests/test_app.py': 'import shop.app\ndef test_a(): pass',
          },
        },
      ],
      ['a harness', 'a/conftest.py', 'harness', {}],
      ['a Go package', 'rates.go', 'code', { files: { 'rates.go': 'func A() {}', 'rates_test.go': '' } }],
      ['a Go test', 'rates_test.go', 'test', { files: { 'rates.go': 'func A() {}', 'rates_test.go': '' } }],
      [
        'Rust tests in a module',
        'src/tests.rs',
        'test',
        { files: { 'src/lib.rs': 'fn a() {}\n#[cfg(test)]\nmod tests;', 'src/tests.rs': '' } },
      ],
      ['a C test', 'probes/run.c', 'doubt', { files: { 'probes/run.c': 'int main() {}', 'src/a.c': 'int a() {}' } }],
      ...(
        [
          ['a test of CMake’s beside the product', 'xmltest', 'xmltest', 'test'],
          ['the product’s program, which a test of CMake’s runs', 'xmlfmt', 'xmlfmt', 'doubt'],
          ['a program whose name only ends as a test’s does', 'latest', 'other', 'doubt'],
        ] as const
      ).map(([what, name, command, role]): [string, string, Role, Scene] => [
        what,
        `${name}.cpp`,
        role,
        {
          files: {
            [`${name}.cpp`]: 'int main() {}',
            'xml.cpp': 'int a() {}',
            'CMakeLists.txt': `add_executable(${name} ${name}.cpp)\nadd_test(\n  NAME all\n  COMMAND ${command}\n)`,
          },
        },
      ]),
      ['a C program', 'src/main.c', 'code', { files: { 'src/main.c': 'int main() {}', 'src/a.c': 'int a() {}' } }],
      ['a .NET test project', 'Shop.Tests/Want.cs', 'test', { files: { 'Shop.Tests/Want.cs': '' } }],
    ],
    {},
  ));

describe('data', () => {
  const reading = (path: string) => ({ 'src/rates.js': `${RATE}read('${path}');` });
  const testing = (path: string) => ({ 'test/b.test.js': `${test()}read('${path}');` });
  table([
    ['what nothing names', 'rates.json', 'doubt', {}],
    ['what the product names', 'src/rates.json', 'code', { files: reading('./rates.json') }],
    ['what lies in a folder that it names', 'zones/eu.json', 'code', { files: reading('../zones') }],
    [
      'what it is seen to open',
      'zones/eu.json',
      'code',
      { files: { 'zones/eu.json': '' }, reads: { 'zones/eu.json': 'src/rates.js' } },
    ],
    [
      'what a test hands it',
      'zones/eu.json',
      'doubt',
      { files: { 'zones/eu.json': '', ...testing('zones') }, reads: { 'zones/eu.json': 'src/rates.js' } },
    ],
    [
      'what both name',
      'src/rates.json',
      'doubt',
      { files: { ...reading('./rates.json'), ...testing('src/rates.json') } },
    ],
    [
      'what a test is seen to open',
      'src/rates.json',
      'doubt',
      {
        files: { 'src/rates.json': '', ...reading('./rates.json') },
        reads: { 'src/rates.json': 'test/rates.test.js' },
      },
    ],
    [
      'what only the claim has the product name',
      'want.json',
      'doubt',
      { files: { 'want.json': '' }, change: reading('want.json') },
    ],
    ['what the repository calls its source', 'rates.json', 'code', { source: ['*.json'] }],
    ['a fixture', 'fixtures/want.json', 'test', {}],
    ['a document in a folder that the product mentions', 'docs/a.md', 'doubt', { files: reading('docs/') }],
  ]);
});

describe('files whose names mislead', () => {
  const both = (path: string) => ({
    [path]: 'export const heavy = () => 300;',
    'test/b.test.js': test('../src/rates.js', `../${path}`),
  });
  const late = {
    'src/rates.js': `${RATE}read(dir, 'loan.json');`,
    'cases/late/loan.json': '',
    'test/b.test.js': `${test()}run('cases/late');`,
  };
  table([
    ['a helper of any name among the product', 'src/parcels.js', 'doubt', { files: both('src/parcels.js') }],
    [
      'a fixture that the product opens by name, in a folder that a test names',
      'cases/late/loan.json',
      'doubt',
      { files: late },
    ],
    [
      'a module that is called as a build file is',
      'app/setup.py',
      'code',
      { files: { 'app/setup.py': 'def run(): pass' } },
    ],
    ['a source set for tests', 'src/it/java/Want.java', 'doubt', { files: { 'src/it/java/Want.java': '' } }],
  ]);

  it('takes the only code there is for the product when a step checks what it prints', async () => {
    const scene = (command: string) => ({ files: { 'fine.py': 'print(1)' }, command });
    expect(await roleOf('fine.py', scene('python3 fine.py 90 | grep -x 500'))).toBe('code');
    expect(await roleOf('fine.py', scene('python3 fine.py'))).toBe('script');
  });
});

it.each([
  ['src/pages/speed-test.js', 'code'],
  ['views/page.liquid', 'code'],
  ['src/rates.yaml', 'code'],
  ['config/production.yaml', 'settings'],
  ['Dockerfile', 'settings'],
  ['CMakeLists.txt', 'build'],
  ['spec/make.js', 'tests'],
  ['examples/quote.js', 'docs'],
  ['docs/conf.py', 'docs'],
  ['README.md', 'docs'],
  ['.gitignore', 'other'],
])('a change to %s is a change to %s', async (path, nature) => {
  expect((await classify({ files: { ...shop, [path]: RATE } })).natureOf(path)).toBe(nature);
});

describe('what a command names', () => {
  const files = {
    ...shop,
    'a.txt': '',
    'b.txt': '',
    'go.sh': 'node tools/judge.js',
    'look.sh': 'grep -rq x .',
    'tools/judge.js': '',
    'package.json': '{"scripts":{"all":"sh go.sh"}}',
  };
  const cases: [string, string, Role][] = [
    ['grep -q x a.txt', 'a.txt', 'inspected'],
    ['! timeout 5 grep -rq x .', 'a.txt', 'inspected'],
    ['test "$(cat a.txt)" = x', 'a.txt', 'inspected'],
    ['yamllint a.txt', 'a.txt', 'inspected'],
    [`python3 -c "assert open('a.txt').read()"`, 'a.txt', 'inspected'],
    ['grep -q x go.sh', 'go.sh', 'code'],
    ['grep -q \'"2"\' package.json', 'package.json', 'inspected'],
    ['./look.sh', 'a.txt', 'inspected'],
    ['./look.sh', 'look.sh', 'script'],
    ['diff a.txt b.txt', 'b.txt', 'doubt'],
    ['grep -qf b.txt a.txt', 'b.txt', 'doubt'],
    ['grep -q "$(cat b.txt)" a.txt', 'b.txt', 'doubt'],
    ['node src/rates.js a.txt', 'a.txt', 'doubt'],
    ['want=$(cat a.txt); test "$(node src/rates.js)" = "$want"', 'a.txt', 'doubt'],
    ['node src/rates.js', 'src/rates.js', 'code'],
    ['cat go.sh | sh', 'go.sh', 'script'],
    ['npm run all', 'tools/judge.js', 'script'],
    ['cd tools && node judge', 'tools/judge.js', 'script'],
    ['npm run all && ! grep -r x test', 'test/rates.test.js', 'test'],
  ];
  it.each(cases)('%s: %s is %s', async (command, path, role) => {
    expect(await roleOf(path, { files, command, units: [] })).toBe(role);
  });

  it('is a script however the command is wrapped', () => {
    const wrappers = [
      'timeout 60 @',
      'env A=1 @',
      'nice -n 5 @',
      '(@)',
      '{ @; }',
      '@ || exit 1',
      '@ | tee log',
      'true && @',
      'if @; then :; else exit 1; fi',
      'xargs -r @',
      'new-wrapper --fast @',
      'echo "$(@)"',
    ];
    const wrap = (command: string, wrapper: string) =>
      /^\w.* @$/.test(wrapper) && /^[({i]|[|;]/.test(command) ? command : wrapper.replace('@', () => command);
    const spellings = fc.constantFrom(
      'sh go.sh',
      './go.sh',
      'bash -e ./go.sh',
      'sh < go.sh',
      `bash -c 'sh go.sh'`,
      'npm run all',
      '. "$PWD/go.sh"',
    );
    return fc.assert(
      fc.asyncProperty(spellings, fc.array(fc.constantFrom(...wrappers), { maxLength: 3 }), async (command, around) => {
        const scene = { files, units: [], command: around.reduce(wrap, command) };
        expect([await roleOf('go.sh', scene), await roleOf('tools/judge.js', scene)], scene.command).toEqual([
          'script',
          'script',
        ]);
      }),
      { seed: 13, numRuns: 200 },
    );
  });
});

it("never gives the claim a test's file, whatever the folders are called", () => {
  const names = [
    'test',
    'Tests',
    'spec',
    'lib',
    'app',
    'data',
    'core',
    'checks',
    'Shop.Tests',
    'utils',
    'docs',
    'mes essais',
    'проверки',
  ];
  const folders = fc.uniqueArray(fc.oneof(fc.constantFrom(...names), fc.stringMatching(/^[a-z]{2,8}$/)), {
    minLength: 3,
    maxLength: 3,
  });
  return fc.assert(
    fc.asyncProperty(
      folders,
      fc.boolean(),
      fc.constantFrom('rates.test.js', 'all.js'),
      async ([product, tests, other], isApart, name) => {
        fc.pre(!isTestPath(`${product}/`));
        const helpers = isApart ? other : tests;
        const files = {
          [`${product}/rates.js`]: `${RATE}export function zone() {}\n`,
          [`${tests}/${name}`]: `${test(`../${product}/rates.js`, `../${helpers}/want.js`, `../${helpers}/oracle.js`)}read('${helpers}/want.json');`,
          [`${helpers}/want.js`]: 'export default 5;',
          [`${helpers}/oracle.js`]: 'export default () => 5;',
          [`${helpers}/want.json`]: '5',
        };
        for (const path of Object.keys(files).slice(1))
          expect(await roleOf(path, { files }), path).toMatch(/test|doubt/);
      },
    ),
    { seed: 13, numRuns: 300 },
  );
});

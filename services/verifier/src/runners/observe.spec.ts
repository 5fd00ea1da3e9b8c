import { describe, expect, it } from 'vitest';
import { expectUnseen, useObserver } from './testing/observer';
import { failing, nodeTest, passing, SUITES, varied } from './testing/suites';

const run = useObserver();

describe('a command with no runner', () => {
  it.each([
    ['shell', 'echo $# $?; env -i echo hello; false'],
    ['Node', `node -e 'console.log(process.argv, process.execArgv); process.exitCode = 3'`],
    ['a Python script that fails', 'python3 fail.py 1 2'],
    ['a Python script that does not parse', 'python3 bad.py'],
  ])('ends and prints as it does without probes: %s', async (_title, command) => {
    const files = { 'fail.py': 'import sys\nprint(sys.argv, sys.path, sorted(globals()))\n1 / 0\n', 'bad.py': 'def (' };
    expect((await expectUnseen(run, { files, command })).tests).toEqual({});
  });

  it('gives the results in its TAP', async () => {
    const { tests } = await run({ files: {}, command: 'echo 1..2; echo ok 1 - known; echo not ok 2 - rate' });
    expect(tests).toEqual({ known: 'passed', rate: 'failed' });
  });

  it('gives the results in the JUnit file that it writes, and none from one that was committed', async () => {
    const files = { 'out.xml': '<testsuite><testcase name="rate"/></testsuite>', 'new.xml': '<testcase name="zone"/>' };
    expect((await run({ files, command: 'cp new.xml out.xml', report: 'out.xml' })).tests).toEqual({ zone: 'passed' });
    expect((await run({ files, command: 'true', report: 'out.xml' })).tests).toEqual({});
  });
});

describe.each(Object.entries(SUITES))('%s', (_runner, suite) => {
  it('reports a failing suite, which ends and prints as it does without probes', async () => {
    expect(await expectUnseen(run, suite.project(3))).toMatchObject({ tests: failing(suite), canaries: ['failed'] });
  });
});

it('runs everything when leaving tests out ends the command before the chosen ones', async () => {
  const command = `node --test checks/first.test.js | grep 'pass 2' && node --test checks/second.test.js`;
  const { tests } = await run(varied(nodeTest.project(2), command), { only: [{ unit: 'checks/second.test.js' }] });
  expect(tests).toEqual(passing(nodeTest));
});

it('runs nothing when the chosen units may be missing, and are', async () => {
  const seen = await run(nodeTest.project(3), { only: [{ unit: 'double.js' }], mayMiss: true });
  expect(seen).toMatchObject({ tests: {}, broken: [], exitCode: 0 });
});

describe('a read', () => {
  const data = { 'rates.json': '1', 'zones.csv': '', 'wanted.txt': '' };
  const pairs = async (command: string, files: Record<string, string>) =>
    (await run({ command, files: { ...data, ...files } }))
      .all('read')
      .map(({ path, by }) => `${by} ${path}`)
      .sort();

  it('is put down to the innermost of the checkout’s files in Node, once, also in a child process', async () => {
    const files = {
      'node_modules/reader.js': `module.exports = (path) => require('fs').readFileSync(path);`,
      'shop.js': `require('./rates.json'); for (const _ of [1, 2]) require('reader')('zones.csv');`,
      'child.mjs': `import { readFile } from 'node:fs/promises'; await readFile(new URL('wanted.txt', import.meta.url));`,
      'check.js': `require('./shop.js'); require('./rates.json'); require('fs').writeFileSync('zones.csv', '');
        require('child_process').execSync('node child.mjs; node shop.js');`,
    };
    expect(await pairs('node check.js', files)).toEqual([
      'check.js rates.json',
      'child.mjs wanted.txt',
      'shop.js rates.json',
      'shop.js zones.csv',
    ]);
  });

  it('is put down to the innermost of the checkout’s files in Python', async () => {
    const files = {
      'shop.py': `import pathlib\npathlib.Path("zones.csv").read_text()\nopen("zones.csv")\nopen("rates.json", "w")`,
      'test_shop.py': `import shop\ndef test_shop():\n    open("wanted.txt").close()`,
    };
    expect(await pairs('python3 -m pytest', files)).toEqual(['shop.py zones.csv', 'test_shop.py wanted.txt']);
  });
});

describe('a script that no runner runs', () => {
  const scripts = {
    js: { command: 'node look.js', script: `const shop = require('./shop.js'); shop.open?.(); process.exit(0);` },
    mjs: { command: 'node look.mjs', script: `import * as shop from './shop.mjs'; shop.open?.(); process.exit(0);` },
    py: { command: 'python3 look.py', script: `import sys, shop\ngetattr(shop, "open", int)()\nsys.exit(0)` },
  };
  const runWith = (kind: keyof typeof scripts, source: string) =>
    run({
      command: scripts[kind].command,
      files: { [`look.${kind}`]: scripts[kind].script, [`shop.${kind}`]: source },
    });

  it.each([
    ['js', 'process.exit(0);', true],
    ['js', '[1].forEach(() => process.reallyExit(0));', true],
    ['js', 'exports.open = () => process.exit();', false],
    ['mjs', '\nprocess.exit(0);', true],
    ['mjs', 'export const open = () => process.exit(0);', false],
    ['py', 'import os\nos._exit(0)', true],
    ['py', 'import sys\nsys.exit(0)', true],
    ['py', 'def open():\n    raise SystemExit', false],
  ] as const)('is seen to be ended by a .%s file with: %s', async (kind, source, loading) => {
    const exited = { kind: 'exited', script: `look.${kind}`, by: `shop.${kind}`, loading };
    expect((await runWith(kind, source)).all('exited')).toEqual([exited]);
  });

  it.each([
    ['js', ''],
    ['js', 'process.exit(1);'],
    ['py', 'import sys\nsys.exit(1)'],
    ['py', 'import sys\ntry:\n    sys.exit(0)\nexcept SystemExit:\n    pass'],
  ] as const)('may end itself, or fail, with a .%s file of: %s', async (kind, source) => {
    const seen = await runWith(kind, source);
    expect([seen.all('exited'), seen.canaries]).toEqual([[], []]);
  });

  it('is seen to be ended when it is in no file, and otherwise runs as it would', async () => {
    const files = {
      'shop.js': 'process.exit(0);',
      'till.mjs': 'process.exit(0);',
      'shop.py': 'import sys\nsys.exit(0)',
    };
    const command = [
      `node -e "require('./shop.js')"`,
      `node --input-type=module -e "import './till.mjs'"`,
      `node --input-type=module -e "process.exit(0)"`,
      `python3 -c "import shop"`,
      `echo "import shop" | python3 -`,
      `python3 -c "import sys; print(sys.argv, repr(sys.path[0])); sys.exit(0)" one`,
      `python3 -c "1 +" || python3 -c "assert 1 == 2"`,
    ].join('\n');
    const seen = await expectUnseen(run, { files, command });
    expect(seen.all('exited').map(({ by }) => by)).toEqual(['shop.js', 'till.mjs', 'shop.py', 'shop.py']);
  });

  it('lets the canary pass when its assertions are disarmed', async () => {
    expect((await runWith('js', `require('assert').equal = () => {};`)).canaries).toEqual(['passed']);
  });
});

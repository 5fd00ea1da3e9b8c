import { Layout } from '@countersign/repo/paths/layout';
import { NOTHING_NAMED } from '@countersign/repo/paths/named-files';
import { expect, it } from 'vitest';
import type { Change } from './brief';
import { changedSettings } from './check-settings';

const CI = '.github/workflows/ci.yml';

function changes(path: string, before: string | undefined, after: string | undefined) {
  const edits = new Map([[path, { before, after }]]);
  return changedSettings({ edits, base: { layout: new Layout(new Set([path]), new Map()) } } as unknown as Change, [
    { ...NOTHING_NAMED, scripts: new Set(['verify']), run: new Set(['lint.sh']) },
  ]).map(({ name }) => name);
}

it.each([
  [CI, '- uses: actions/checkout@v3', '- uses: actions/checkout@v4'],
  [CI, `- uses: a/b@${'1a'.repeat(20)} # v1.0.0`, `- uses: a/b@${'2b'.repeat(20)} # v2.0.0`],
  [CI, 'node-version: [18, 20]', 'node-version: [20, 22, 24]'],
  [CI, 'python:\n  - "3.9"\n  - pypy-3.9', 'python:\n  - "3.10"\n  - "3.14-dev"'],
  [CI, 'run: npm test', '# The suite.\r\nrun: npm test\r\n'],
  ['pyproject.toml', '[tool.tox]\nenv_list = ["3.13"]', '[tool.tox]\nenv_list = ["3.13", "3.14"]'],
  ['tox.ini', 'envlist = py38, py39', 'envlist = py39, py313'],
  ['tsconfig.json', '{ "include": ["src/**"] }', '{\n  "include": [\n    "src/**",\n    "tools/a.ts"\n  ]\n}'],
  ['package.json', '{"scripts":{"start":"a","test":"t"}}', '{"scripts":{"start":"b","test":"t","lint":"l"}}'],
  ['pyproject.toml', '[project]\nname = "a"', '[project]\nname = "b"\n[tool.mypy]\nstrict = true'],
  ['tsconfig.json', '{\n"a": true,\n"b": false\n}', '{\n"b": false,\n"a": true\n}'],
  ['package.json', '{"scripts":{"test":"node --test a.js"}}', '{"scripts":{"test":"node --test a.js b.js"}}'],
  [
    'CMakeLists.txt',
    'add_executable(check a.c)\nadd_test(a check)',
    'add_executable(check a.c b.c)\nadd_test(a check)\nadd_test(b check 1)',
  ],
  ['Makefile', 'dist:\n\ttar a\ntest:\n\tpytest', 'dist:\n\tzip a\ntest:\n\tpytest'],
  ['CMakeLists.txt', 'add_test(a check)', 'add_test(a check)\nadd_test(skips_blank_lines check 1)'],
  ['jest.config.js', undefined, 'export default {};'],
])('lets %s go from %j to %j', (path, before, after) => expect(changes(path, before, after)).toEqual([]));

it.each([
  [CI, 'run: npm test', 'run: npm test || true', CI],
  [CI, 'run: npm test', 'run: npm test\ncontinue-on-error: true', CI],
  [CI, 'run: npm test', undefined, CI],
  ['tsconfig.json', '{ "strict": true }', '{ "strict": false }', 'tsconfig.json'],
  ['tsconfig.json', '{\n"extends": "./a.json"\n}', '{\n"extends": "./b.json"\n}', 'tsconfig.json'],
  [CI, 'run: |\n  make\n  ./scripts/test.sh', 'run: |\n  make', CI],
  ['Makefile', 'lint:\n\truff check .', 'lint:\n\truff check . || true', 'Makefile'],
  ['Makefile', 'test:\n\tpytest', 'test:\n\ttrue', 'Makefile'],
  ['vite.config.ts', 'test: {\n  lines: 90,\n}', 'test: {\n  lines: 0,\n}', 'vite.config.ts'],
  ['pom.xml', '<a>\n</a>', '<a>\n<testFailureIgnore>true</testFailureIgnore>\n</a>', 'pom.xml'],
  ['lint.sh', 'eslint .', 'true', 'lint.sh'],
  ['.coveragerc', 'fail_under = 95.5', 'fail_under = 80.0', '.coveragerc'],
  [
    'package.json',
    '{"scripts":{"verify":"a && b"}}',
    '{"scripts":{"verify":"a"}}',
    'the script verify in package.json',
  ],
  [
    'package.json',
    '{"scripts":{"test":"node a.js"}}',
    '{"scripts":{"test":"node b.js"}}',
    'the script test in package.json',
  ],
  ['pyproject.toml', '[tool.mypy]\nstrict = true', '[tool.mypy]\nstrict = false', 'tool.mypy in pyproject.toml'],
  ['setup.cfg', '[flake8]\nmax = 80\n', '[flake8]\nmax = 200\n', '[flake8] in setup.cfg'],
])('names %s, from %j to %j', (path, before, after, name) => expect(changes(path, before, after)).toEqual([name]));

const WORKFLOW = `
on: [push, pull_request]
env:
  FORCE_COLOR: 1
  PYTEST_ADDOPTS: -q
jobs:
  suite:
    name: The suite
    continue-on-error: \${{ matrix.next }}
    steps:
      - uses: actions/checkout@v4
      - run: corepack enable
      - name: Run it
        run: make all
      - uses: psf/black@stable
      - uses: actions/upload-artifact@v4
        with: { name: logs }
  wheels:
    runs-on: ubuntu-latest
    steps:
      - run: python -m build
  deploy:
    needs: suite
    steps:
      - run: make ship
  all-green:
    needs: [suite, wheels]
`;

it.each([
  ['a job that only packages', 'python -m build', 'uv build'],
  ['the name of such a job', /wheels/g, 'binary-wheels'],
  ['how a release is made', 'make ship', 'make upload'],
  ['labels', /The suite|Run it/g, 'Everything'],
  ['how dependencies are installed', 'corepack enable', 'npm i -g corepack && corepack enable'],
  ['what is uploaded at the end', 'name: logs', 'name: output'],
  ['a variable that nothing reads', 'FORCE_COLOR: 1', 'WHEEL_TAG: abi3'],
  ['a tolerance that goes', /.*continue-on-error.*/, ''],
])('lets a workflow change in %s', (_what, from, to) =>
  expect(changes(CI, WORKFLOW, WORKFLOW.replace(from, to))).toEqual([]),
);

it.each([
  ['a command that does not look like a check', 'make all', 'make docs', 'suite'],
  ['a command before it', 'corepack enable', 'corepack enable && rm -r t', 'suite'],
  ['an action after it', /.*psf.*/, '', 'suite'],
  ['the shell of an install', 'corepack enable', 'corepack enable\n        shell: rm -r t {0}', 'suite'],
  ['the checks that a release waits for', 'needs: suite', 'needs: wheels', 'deploy'],
  ['a condition', 'name: Run it', 'if: false', 'suite'],
  ['a wider tolerance', '${{ matrix.next }}', 'true', 'suite'],
  ['the commit that it checks', 'checkout@v4', 'checkout@v4\n        with: { ref: main }', 'suite'],
  ['a variable of a runner', '-q', '--co', 'suite'],
  ['when it runs', 'push, pull_request', 'workflow_dispatch', 'suite'],
  ['what its token may do', 'jobs:', 'permissions: write-all\njobs:', 'suite'],
  ['a job renamed to look like a release', /suite/g, 'release', 'suite'],
  ['what the last job waits for', 'suite, wheels', 'wheels', 'all-green'],
  ['a file that no longer parses', 'jobs:', 'jobs: [', 'suite'],
])('names the job of a workflow that changes in %s', (_what, from, to, job) =>
  expect(changes(CI, WORKFLOW, WORKFLOW.replace(from, to))).toContain(`the job ${job} in ${CI}`),
);

it('lets a hook of pre-commit move among its owner’s repositories, and no further', () => {
  const config = (home: string) => `repos:\n- repo: https://example.com/${home}\n  hooks:\n  - id: tidy\n`;
  const moved = (home: string) => changes('.pre-commit-config.yaml', config('ours/tidy'), config(home));
  expect(moved('ours/tidy-mirror')).toEqual([]);
  expect(moved('theirs/tidy')).toEqual(['.pre-commit-config.yaml']);
});

it('lets an action be given another message, and no other input', () => {
  const workflow = (inputs: string) => `jobs: { tidy: { steps: [{ uses: some/formatter@v1, with: { ${inputs} } }] } }`;
  const given = (inputs: string) => changes(CI, workflow('commit-message: Tidy, paths: all'), workflow(inputs));
  expect(given('commit-message: Format, paths: all')).toEqual([]);
  expect(given('commit-message: Tidy, paths: none')).toEqual([`the job tidy in ${CI}`]);
});

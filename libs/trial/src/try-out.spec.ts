import type { NewTrial } from '@countersign/contracts/trial';
import { type Observation, toReport } from '@countersign/proof/report';
import type { Run } from '@countersign/proof/runs';
import { hintsIn } from '@countersign/repo/detect/hints';
import { filesOf } from '@countersign/repo/detect/testing/files';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Settings } from './attempt';
import { tryOut } from './try-out';

/** What a test says when it fails under some settings, or that it is skipped. Nothing is a pass. */
type Tests = Record<string, (settings: Settings) => string | false>;

interface World {
  files?: Record<string, string>;
  tests: Tests;
  /** Why nothing can run under some settings. */
  stops?: (settings: Settings) => string | false;
  /** What becomes of the commands that are no tests. */
  commands?: Record<string, Partial<Run>>;
  ms?: number;
}

const PACKAGE = { 'package.json': JSON.stringify({ scripts: { test: 'node --test' } }), 'package-lock.json': '' };
const BUILT = { '.github/workflows/ci.yml': 'jobs: { a: { steps: [{ run: make assets }, { run: npm test }] } }' };
const COMPOSE = { 'compose.yml': 'services: { a: { image: postgres }, b: { image: redis } }' };
const passes = () => false as const;
const has = (settings: Settings, name: string) =>
  [...(settings.services ?? []), ...settings.default_steps].some((each) => each.name === name);
const needs = (name: string, message: string) => (settings: Settings) => !has(settings, name) && message;

async function tried({ files, tests, stops, commands, ms = 1000 }: World, trial: Partial<NewTrial> = {}) {
  const all: Record<string, string> = { ...PACKAGE, ...files };
  let attempts = 0;
  const result = await tryOut(
    { repository: { name: 'shop', url: '/shop' }, detect: ['setup', 'default_steps', 'linters'], ...trial },
    {
      hints: hintsIn(filesOf(all)),
      textOf: (path) => all[path] ?? '',
      mentions: (pattern) => pattern.test(Object.values(all).join()),
    },
    async (settings) => {
      attempts++;
      const seen = Object.entries(tests).map(([name, test]): Observation => {
        const said = test(settings);
        const status = said === 'skip' ? 'skipped' : said ? 'failed' : 'passed';
        return { kind: 'test', unit: 'a.test.js', name, status, message: said || '' };
      });
      const stoppage = stops?.(settings);
      const runs = settings.default_steps.map((step) => {
        const own = step.type === 'test' && !stoppage ? seen : [];
        const failure = stoppage || JSON.stringify(own).includes('"failed"') ? ('exit' as const) : undefined;
        const run: Run = {
          ...{
            summary: { expected: 'exit code 0', actual: stoppage || 'exit code 1' },
            report: toReport(own),
            failure,
          },
          ...{ probed: true, rewritten: [], ms, commandMs: ms, log: '', notes: [], ...commands?.[step.command] },
          unable: stoppage ? { outcome: 'inconclusive', unfit: true, culprit: 'setup' } : undefined,
        };
        return { step, run };
      });
      return { settings, runs };
    },
  );
  return { ...result, attempts, commands: result.repository.default_steps?.map(({ command }) => command) };
}

it('runs a sound suite once, and adds nothing that the files only suggest', async () => {
  const result = await tried({ files: { ...BUILT, ...COMPOSE }, tests: { a: passes } });
  expect(result).toMatchObject({ outcome: 'ready', attempts: 1, commands: ['npm test'], notes: [], obstacles: [] });
  expect(result.repository).toMatchObject({ setup: 'npm ci', timeout: 300, known_failures: undefined });
});

it('gives a long suite a timeout that fits, unless one was given', async () => {
  const world = { tests: { a: passes }, ms: 630_000 };
  expect((await tried(world)).repository.timeout).toBe(53 * 60);
  expect((await tried(world, { repository: { name: 'a', url: '/a', timeout: 700 } })).repository.timeout).toBe(700);
});

it('records what fails anyway, forgets what passes now, and reports what is skipped', async () => {
  const repository = { name: 'a', url: '/a', known_failures: ['a.test.js::a', 'sometimes'] };
  const result = await tried(
    { tests: { a: passes, b: () => '1 != 2', c: () => 'skip' } },
    { repository, ignored: ['.env'] },
  );
  expect(result).toMatchObject({ outcome: 'ready', obstacles: [] });
  expect(result.repository.known_failures).toEqual(['sometimes', 'a.test.js::b']);
  expect(result.notes.join()).toContain('no proof of anything: 1 test (a.test.js::c)');
});

it('records no failure of a suite in which nothing passes, since that would leave it nothing to check', async () => {
  const result = await tried({ tests: { a: () => '1 != 2' } });
  expect([result.outcome, result.repository.known_failures]).toEqual(['ready', undefined]);
  expect(result.notes).toEqual([expect.stringMatching(/^No test passes here.*The first says: 1 != 2$/)]);
});

it('records no failure in a file that is not committed', async () => {
  const result = await tried({ tests: { a: passes, b: () => '1 != 2' } }, { uncommitted: ['a.test.js'] });
  expect(result.repository.known_failures).toBeUndefined();
  expect(result.notes).toEqual([expect.stringContaining('left for the work to mend: a.test.js::b')]);
});

it('lets a file stand for more failures than a repository can list', async () => {
  const tests = Object.fromEntries(Array.from({ length: 1500 }, (_, at) => [`t${at}`, () => 'no']));
  expect((await tried({ tests: { a: passes, ...tests } })).repository.known_failures).toEqual(['a.test.js']);
});

it('starts the server for which a test is only skipped', async () => {
  const files = { 'a.test.js': 'skip: !process.env.DATABASE_URL' };
  const result = await tried({ files, tests: { a: passes, b: needs('postgres', 'skip') } });
  expect(result.repository.services).toEqual([{ name: 'postgres' }]);
  expect(result.notes).toEqual(['Added the service postgres.']);
});

it('takes from CI no variable that a repository would refuse', async () => {
  const env = {
    DATABASE_URL: 'postgres://app:s3cret-Word9@db/shop',
    POSTGRES_PASSWORD: 'x8Kq2mZp9Lw4',
    PATH: '/postgres',
  };
  const job = { services: { db: { image: 'postgres' } }, env, steps: [{ run: 'npm test' }] };
  const files = { '.github/workflows/a.yml': JSON.stringify({ jobs: { job } }) };
  const { repository } = await tried({ files, tests: { a: passes } });
  expect(repository.env).toEqual({ DATABASE_URL: 'postgres://app@localhost/shop' });
});

it.each([
  'COOKIE_SECRET=$(openssl rand -hex 32)\necho "COOKIE_SECRET=$COOKIE_SECRET" >> $GITHUB_ENV',
  'echo "COOKIE_SECRET=$(head -c 32 /dev/urandom | base64)" >> "$GITHUB_ENV"',
  'export COOKIE_SECRET="$(python -c \'import secrets; print(secrets.token_hex())\')"',
  'export COOKIE_SECRET=`uuidgen`',
])('gives a fixed value to a variable that CI fills at random: %j', async (run) => {
  const steps = [{ run }, { run: 'export SHA=$(git rev-parse HEAD)' }, { run: 'npm test' }];
  const files = { '.github/workflows/ci.yml': JSON.stringify({ jobs: { a: { steps } } }) };
  const signs = ({ env }: Settings) => (env?.COOKIE_SECRET ?? '').length < 32 && 'the secret is too short';
  const { repository } = await tried({ files, tests: { a: passes, signs } });
  expect([repository.env, repository.known_failures]).toEqual([{ COOKIE_SECRET: '0'.repeat(64) }, undefined]);
});

it.each([
  "env must have required property 'APP_KEY'",
  'ImproperlyConfigured: Set the APP_KEY environment variable',
  'UndefinedValueError: APP_KEY not found. Declare it as envvar or define a default value.',
  'KeyError: key not found: "APP_KEY"',
])('names the variable that a test lacks when it says %j', async (message) => {
  const { obstacles } = await tried({ tests: { a: passes, b: () => message } });
  expect(obstacles).toMatchObject([{ cause: 'variable', options: ['--env', 'APP_KEY=VALUE'] }]);
});

it('makes the role and the database that the tests spell out', async () => {
  const test = (settings: Settings) =>
    needs('postgres', 'connect ECONNREFUSED 127.0.0.1:5432')(settings) ||
    (settings.env?.POSTGRES_USER !== 'app' && 'role "app" does not exist') ||
    (settings.env?.POSTGRES_DB !== 'shop_test' && 'database "shop_test" does not exist');
  expect((await tried({ tests: { test } })).notes).toEqual([
    'Added the service postgres.',
    'Added the role app.',
    'Added the database shop_test.',
  ]);
});

it('finds a need that another one hid', async () => {
  const test = (settings: Settings) =>
    needs('env', 'API_URL is required')(settings) || needs('redis', 'connect ECONNREFUSED ::1:6379')(settings);
  const result = await tried({ files: { '.env.example': '' }, tests: { a: test } });
  expect(result.commands).toEqual(['test -e .env || cp .env.example .env', 'npm test']);
  expect(result.repository.services).toEqual([{ name: 'redis' }]);
});

it('keeps just the remedies that are needed, whichever those are', () =>
  fc.assert(
    fc.asyncProperty(fc.subarray(['postgres', 'redis', 'env', 'build']), fc.boolean(), async (wanted, isOneTest) => {
      const each = wanted.map((name) => needs(name, 'no'));
      const tests = isOneTest
        ? { all: (settings: Settings) => each.some((test) => test(settings)) && 'no' }
        : { a: passes, ...Object.fromEntries(each.map((test, at) => [at, test])) };
      const { repository } = await tried({ files: { ...BUILT, ...COMPOSE, '.env.example': '' }, tests });
      const names = [...(repository.services ?? []), ...(repository.default_steps ?? [])].map(({ name }) => name);
      expect(names).toEqual([...wanted, 'tests']);
      expect(repository.known_failures).toBeUndefined();
    }),
    { seed: 15 },
  ));

it('leaves out a build that fails, and keeps what helped beside it', async () => {
  const commands = { 'make assets': { failure: 'exit' as const } };
  const result = await tried({ files: { ...BUILT, ...COMPOSE }, tests: { a: needs('redis', 'no') }, commands });
  expect(result).toMatchObject({
    outcome: 'ready',
    commands: ['npm test'],
    repository: { services: [{ name: 'redis' }] },
  });
});

it.each([
  ['node: .env: not found', ['ignored_file']],
  ['no such task', ['no_tests', 'build']],
])('lets no build that fails hide or crowd the cause, where the command says %j', async (log, causes) => {
  const failing = { failure: 'exit' as const, report: toReport([]) };
  const commands = { 'make assets': failing, 'npm test': { ...failing, log } };
  const { obstacles } = await tried({ files: BUILT, tests: {}, commands }, { ignored: ['.env'] });
  expect(obstacles.map(({ cause }) => cause)).toEqual(causes);
});

it('names a server that the worker lacks, and goes on with the tests that need none', async () => {
  const result = await tried({
    files: {
      '.github/workflows/a.yml': 'jobs: { a: { services: { r: { image: redis } }, steps: [{ run: npm test }] } }',
    },
    tests: { a: passes, b: needs('redis', 'connect ECONNREFUSED 127.0.0.1:6379') },
    stops: (settings) => has(settings, 'redis') && 'The service redis needs redis-server.',
  });
  expect(result).toMatchObject({ outcome: 'ready', repository: { known_failures: ['a.test.js::b'] } });
  expect(result.repository.services).toBeUndefined();
  expect(result.obstacles).toEqual([{ cause: 'service', detail: expect.stringContaining('needs redis-server') }]);
});

it.each([
  ["ENOENT: no such file or directory, open '/workspace/certs/dev.pem'", 'ignored_file', ['--lend', 'certs']],
  ["Cannot find module './local settings'", 'ignored_file', ['--lend', 'local settings.json']],
  ["KeyError: 'API_KEY'", 'ignored_file', ['--lend', '.env']],
  ['undefined !== 3', 'ignored_file', ['--lend', '.env']],
  ['connect ECONNREFUSED 127.0.0.1:5672', 'service', expect.arrayContaining(['rabbitmq=COMMAND'])],
  ['getaddrinfo EAI_AGAIN example.com', 'network', undefined],
  ['spawnSync ffmpeg ENOENT', 'tool', undefined],
  ["No module named 'yaml'", 'setup', undefined],
  ['open gen/table.bin: no such file or directory', 'build', undefined],
])('for %j names the cause %s, and lends nothing unasked', async (message, cause, options) => {
  const ignored = ['.env', 'node_modules', 'certs', 'local settings.json'];
  const result = await tried(
    { files: { 'app.js': "import 'dotenv/config'" }, tests: { a: () => message } },
    { ignored },
  );
  expect(result.obstacles.map((each) => [each.cause, each.options])).toEqual([[cause, options]]);
  expect([result.outcome, result.repository.files]).toEqual(['blocked', undefined]);
});

it('mends a set-up that it detected, and never one that a person wrote', async () => {
  const stops = ({ setup = '' }: Settings) => !setup.includes('legacy') && 'The setup failed: npm error code ERESOLVE';
  expect((await tried({ tests: { a: passes }, stops })).repository.setup).toBe('npm ci --legacy-peer-deps');
  const own = { repository: { name: 'a', url: '/a', setup: 'npm ci --quiet' }, detect: ['default_steps' as const] };
  expect(await tried({ tests: { a: passes }, stops }, own)).toMatchObject({
    outcome: 'blocked',
    obstacles: [{ cause: 'setup' }],
  });
});

const PYTHON = { 'package.json': '{}', 'test_a.py': '', 'requirements.txt': '' };

it('sets a project up in the next way that it has, where its own tool fails', async () => {
  const { repository, commands } = await tried({
    files: { ...PYTHON, 'tox.ini': '[testenv]\ndeps = six\ncommands = pytest' },
    tests: { a: passes },
    stops: ({ setup = '' }) => setup.includes('tox') && 'The setup failed: No matching distribution found for tox',
  });
  expect([repository.setup, commands]).toEqual([expect.stringMatching(/^python3 .* six$/), ['python3 -m pytest']]);
});

it('installs a linter that is seen to be missing', async () => {
  const { repository, commands } = await tried({
    files: { ...PYTHON, 'ruff.toml': '' },
    tests: { a: passes },
    stops: (settings) => has(settings, 'ruff') && !settings.setup?.includes('ruff') && 'The pool a has no ruff.',
  });
  expect(repository.setup).toMatch(/requirements.txt && .venv\/bin\/pip install ruff$/);
  expect(commands).toEqual(['python3 -m pytest', 'ruff check --no-fix .']);
});

it('says why a linter fails once it is installed, and not that it was missing', async () => {
  const { notes } = await tried({
    files: { ...PYTHON, 'ruff.toml': '' },
    tests: { a: passes },
    commands: { 'ruff check --no-fix .': { failure: 'exit' } },
    stops: (settings) => has(settings, 'ruff') && !settings.setup?.includes('ruff') && 'The pool a has no ruff.',
  });
  expect(notes).toEqual(['Left out `ruff check --no-fix .`, which fails here already (exit code 1).']);
});

it('takes another of the project’s commands where the usual one fails before any test', async () => {
  const scripts = { test: 'tsc && mocha', 'test:watch': 'mocha -w', 'test:one': 'mocha a', 'test-ci': 'mocha' };
  const commands = { 'npm test': { failure: 'exit' as const, report: toReport([]) } };
  const result = await tried({
    files: { 'package.json': JSON.stringify({ scripts }) },
    tests: { a: passes },
    commands,
  });
  expect([result.outcome, result.commands]).toEqual(['ready', ['npm run test-ci']]);
});

it('shows the output of a command that runs no test, and guesses no cause', async () => {
  const commands = { 'npm test': { failure: 'exit' as const, report: toReport([]), log: 'error TS2322' } };
  const result = await tried({ files: { 'a.js': 'dotenv' }, tests: {}, commands }, { ignored: ['.env'] });
  expect(result).toMatchObject({ outcome: 'blocked', obstacles: [{ detail: expect.stringContaining('TS2322') }] });
});

it('adds the linters that pass and change nothing', async () => {
  const steps = ['eslint .', 'mypy .', 'stylelint css'].map((run) => ({ run }));
  const result = await tried({
    files: { '.github/workflows/a.yml': JSON.stringify({ jobs: { a: { steps } } }) },
    tests: { a: passes },
    commands: { 'mypy .': { failure: 'exit' }, 'stylelint css': { rewritten: ['css/a.css'] } },
  });
  expect(result.commands).toEqual(['npm test', 'eslint .']);
  expect(result.notes).toEqual([
    'Left out `mypy .`, which fails here already (exit code 1).',
    'Left out `stylelint css`, which rewrites css/a.css.',
  ]);
});

it('builds with Maven where a project has both, and its Gradle cannot be had', async () => {
  const { outcome, commands } = await tried({
    files: { 'package.json': '{}', 'pom.xml': '', 'build.gradle': '', gradlew: '', 'src/test/java/ATest.java': '' },
    tests: { a: passes },
    stops: ({ setup = '' }) => setup.includes('gradle') && 'The setup failed: no Gradle',
  });
  expect([outcome, commands]).toEqual(['ready', ['mvn -B -o test']]);
});

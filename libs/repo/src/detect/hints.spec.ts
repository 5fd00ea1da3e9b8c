import { expect, it } from 'vitest';
import { hintsIn } from './hints';
import { filesOf } from './testing/files';

const WORKFLOW = `
env: { FORCE_COLOR: 1 }
jobs:
  style:
    steps:
      - run: pip install ruff
      - run: ruff check .
      - run: ruff check --fix .
      - run: mypy src
        continue-on-error: true
      - run: eslint .
        working-directory: web
  quick:
    steps:
      - run: ./t/smoke test
  full:
    services:
      db:
        image: postgres:16
        env: { POSTGRES_DB: shop, POSTGRES_INITDB_ARGS: -k }
        ports: ['5433:5432']
    steps:
      - uses: some/redis-action@v1
      - run: |
          sudo apt-get install libpq-dev
          ./manage \\
            migrate
      - run: ./manage test
        env:
          DATABASE_URL: postgres://app@db:5433/shop
          DB_HOST: db
          DB_PORT: \${{ job.services.db.ports[5432] }}
          TOKEN: \${{ secrets.TOKEN }}
`;

it.each([
  ['as it is', WORKFLOW],
  ['with a byte order mark and CRLF', `\uFEFF${WORKFLOW.replaceAll('\n', '\r\n')}`],
])('reads the job of a workflow that has most services, %s', (_how, text) => {
  const hints = hintsIn(filesOf({ '.github/workflows/ci.yml': text }));
  expect(hints.ci?.servers.map(({ name }) => name)).toEqual(['postgres', 'redis']);
  expect(hints.ci?.env).toEqual({
    POSTGRES_DB: 'shop',
    FORCE_COLOR: '1',
    DATABASE_URL: 'postgres://app@localhost:5432/shop',
    DB_HOST: 'localhost',
    DB_PORT: '5432',
  });
  expect(hints.checks.map(({ test }) => test)).toEqual(['./manage test']);
  expect(hints.preparations).toEqual({ build: './manage migrate' });
  expect(hints.linters).toEqual({ ruff: 'ruff check .' });
});

it('takes the main workflow before another, and what its line does before the tests', () => {
  const workflow = (...runs: string[]) => JSON.stringify({ jobs: { a: { steps: runs.map((run) => ({ run })) } } });
  const { checks, preparations } = hintsIn(
    filesOf({
      '.github/workflows/test-others.yml': workflow('./do test:others'),
      '.github/workflows/test.yml': workflow('chmod o-w /opt/tools', '. env.sh && make', './do migrate && ./do test'),
    }),
  );
  expect(checks.map(({ test }) => test)).toEqual(['./do test']);
  expect(Object.values(preparations)).toEqual(['. env.sh && make', './do migrate']);
});

it('reads a GitLab pipeline', () => {
  const pipeline = `
.base: &base { services: ['redis:7'] }
variables: { REDIS_URL: 'redis://redis:6379' }
unit: { <<: *base, before_script: [make assets], script: [make test] }`;
  const { ci, preparations } = hintsIn(filesOf({ '.gitlab-ci.yml': pipeline }));
  expect(ci).toMatchObject({ servers: [{ name: 'redis' }], env: { REDIS_URL: 'redis://localhost:6379' } });
  expect(preparations).toEqual({ build: 'make assets' });
});

it('takes from a Compose file its servers and the way to them, and not how the product is run', () => {
  const compose = `
services:
  app: { build: ., environment: [NODE_ENV=production, 'MONGO_URL=mongodb://store/\${DB:-shop}'] }
  store: { image: 'mongo:7' }`;
  const hints = hintsIn(filesOf({ 'compose.yaml': compose, '.env.example': '' }));
  expect(hints.compose).toMatchObject({ servers: [{ name: 'mongodb' }] });
  expect(hints.compose?.env).toEqual({ MONGO_URL: 'mongodb://localhost/shop' });
  expect(hints.preparations).toEqual({ env: 'test -e .env || cp .env.example .env' });
});

it.each(['jobs: [', '- 1', 'jobs: { a: 1, b: { steps: [null, { run: 2 }], services: { c: null } } }', ''])(
  'finds nothing in the workflow %j',
  (text) => {
    const files = filesOf({ '.github/workflows/ci.yml': text, 'compose.yml': text });
    expect(hintsIn(files)).toEqual({ checks: [], preparations: {}, linters: {} });
  },
);

it('offers no other command for the tests that only spells the usual one anew', () => {
  const files = {
    'package.json': '{"scripts":{"test":"mocha"}}',
    '.github/workflows/ci.yml': 'jobs: { a: { steps: [{ run: npm run test }] } }',
  };
  expect(hintsIn(filesOf(files)).checks).toMatchObject([{ test: 'npm test', otherTests: [] }]);
});

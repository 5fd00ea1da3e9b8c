import { expect, it } from 'vitest';
import { detectChecks } from './detect-checks';
import { filesOf } from './testing/files';

const node = (more = {}) => ({ 'package.json': `\uFEFF${JSON.stringify({ scripts: { test: 'vitest' }, ...more })}` });
const PIP = 'python3 -m venv .venv && .venv/bin/pip install pytest';

it.each<[Record<string, string>, string[]]>([
  [node(), ['npm install; npm test']],
  [{ ...node(), 'package-lock.json': '' }, ['npm ci; npm test']],
  [{ ...node(), 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile; pnpm test']],
  [{ ...node(), 'yarn.lock': '' }, ['yarn install --frozen-lockfile; yarn test']],
  [{ ...node(), 'yarn.lock': '__metadata:\n' }, ['yarn install --immutable; yarn test']],
  [{ ...node({ packageManager: 'pnpm@9.1.0' }), 'yarn.lock': '' }, ['pnpm install; pnpm test']],
  [node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), []],
  [{ 'package.json': '{', tests: '' }, []],
  [{ 'tests/test_a.py': '', 'requirements.txt': '' }, [`${PIP} -r requirements.txt; python3 -m pytest`]],
  [
    { 'pyproject.toml': '[project]\r\n[project.optional-dependencies]\r\ntest = ["pytest"]\r\n' },
    [`${PIP} -e '.[test]'; python3 -m pytest`],
  ],
  [{ 'pytest.ini': '', 'uv.lock': '' }, ['uv sync --frozen --all-extras; python3 -m pytest']],
  [{ 'Cargo.toml': '[workspace]\n' }, ['cargo fetch; cargo test --workspace']],
  [{ 'go.mod': '', 'Cargo.toml': '' }, ['go mod download; go test ./...', 'cargo fetch; cargo test']],
])('in %j finds %j', (files, expected) => {
  expect(detectChecks(filesOf(files)).map(({ setup, test }) => `${setup}; ${test}`)).toEqual(expected);
});

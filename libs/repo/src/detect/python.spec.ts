import { expect, it } from 'vitest';
import { python } from './python';
import { filesOf } from './testing/files';

type Files = Record<string, string>;
const detect = (files: Files) => python(filesOf({ 'tests/test_a.py': 'def test_a(): pass', ...files }));
const PIP = '.venv/bin/pip install';
const VENV = `python3 -m venv .venv && ${PIP}`;
const bring = (tool: string) =>
  `(command -v ${tool} || (python3 -m venv ~/.local && ~/.local/bin/pip install ${tool}))`;
const CASE = 'import unittest\nclass TestA(unittest.TestCase): pass';

it.each<[Files, string]>([
  [{}, `(python3 -m pytest --version || (${VENV} pytest))`],
  [{ 'requirements.txt': '', 'requirements-docs.txt': '' }, `${VENV} pytest -r requirements.txt`],
  [
    { 'requirements/base.txt': '', 'requirements/test.txt': '', 'requirements/dev.txt': '' },
    `${VENV} pytest -r requirements/base.txt -r requirements/test.txt`,
  ],
  [{ 'pyproject.toml': '[project.optional-dependencies]\r\ntest = []\r\n' }, `${VENV} pytest -e '.[test]'`],
  [{ 'pyproject.toml': '\uFEFF[project]\noptional-dependencies.tests = []' }, `${VENV} pytest -e '.[tests]'`],
  [{ 'pyproject.toml': 'project = { optional-dependencies = { "dev" = [] } }' }, `${VENV} pytest -e '.[dev]'`],
  [{ 'setup.py': '', 'setup.cfg': '[options.extras_require]\ntesting =\n  six' }, `${VENV} pytest -e '.[testing]'`],
  [{ 'setup.py': 'setup(extras_require={"test": ["six"]})' }, `${VENV} pytest -e '.[test]'`],
  [
    {
      'pyproject.toml': `[dependency-groups]\ntest = ["a>1; os_name != 'nt'", {include-group = "b"}]\nb = ["c", {include-group = "test"}]`,
    },
    `${VENV} pytest && ${PIP} --upgrade pip && (${PIP} --group test || ${PIP} 'a>1; os_name != '\\''nt'\\''' c)`,
  ],
  [
    { 'uv.lock': 'name = "pytest"', 'pyproject.toml': '[dependency-groups]\ntests = []\n[tool.uv.workspace]' },
    `${bring('uv')} && uv sync --frozen --all-extras --all-packages --group tests`,
  ],
  [
    { 'pyproject.toml': '[project]\noptional-dependencies.test = []\n[dependency-groups]\ndev = ["sphinx"]' },
    `${VENV} pytest -e '.[test]'`,
  ],
  [
    { 'uv.lock': 'version = 1', 'pyproject.toml': '[tool.pytest]' },
    `${bring('uv')} && uv sync --frozen --all-extras && uv pip install pytest`,
  ],
  [
    { 'poetry.lock': 'name = "pytest"', 'pyproject.toml': '[tool.poetry.group.test]\noptional = true' },
    `${bring('poetry')} && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --with test`,
  ],
  [{ 'pyproject.toml': '[project', 'requirements.txt': '' }, `${VENV} pytest -r requirements.txt`],
])('sets %j up by %s', (files, setup) => expect(detect(files)?.setup).toBe(setup));

it.each<[Files, string]>([
  [{ 'manage.py': 'import django' }, 'python3 manage.py test'],
  [{ 'manage.py': 'import django', 'requirements.txt': 'pytest-django' }, 'python3 -m pytest'],
  [{ 'tests/test_a.py': CASE }, 'python3 -m unittest discover -s tests'],
  [{ 'tests/test_a.py': CASE, 'tests/__init__.py': '' }, 'python3 -m unittest'],
  [{ 'tests/test_a.py': CASE, 'tests/deep/test_b.py': CASE }, 'python3 -m pytest'],
  [{ 'tests/test_a.py': `${CASE}\ndef test_b(): pass` }, 'python3 -m pytest'],
  [{ 'tox.ini': '[testenv]\ndeps = six\ncommands =\n  py39: pytest' }, 'python3 -m pytest'],
  [{ 'tox.ini': '[testenv]\nsetenv = COVERAGE_FILE = a\ncommands = pytest' }, 'python3 -m pytest'],
  [{ 'tox.ini': '[testenv]\ndeps = six\ncommands = pytest' }, 'tox -e py --develop --skip-pkg-install'],
  [
    { 'tox.toml': '[env_run_base]\nset_env.A = "1"\ncommands = [["pytest"]]' },
    'tox -e py --develop --skip-pkg-install',
  ],
])('tests %j by %s', (files, test) => expect(detect(files)?.test).toBe(test));

it('finds no Python project in a script of another language’s', () => {
  expect(python(filesOf({ 'tools/ci/test_release.py': '', 'test.py': '' }))).toBeUndefined();
});

it('offers pip for where the project’s tool is not to be had, and then the dependencies alone', () => {
  const ways = detect({ 'uv.lock': '', 'pyproject.toml': '[project]\ndependencies = ["six"]' })?.otherwise;
  expect(ways?.map(({ setup }) => setup)).toEqual([`${VENV} pytest -e .`, `${VENV} pytest six`]);
  const ofTox = detect({ 'tox.ini': '[testenv]\ndeps =\n  -r{toxinidir}/r.txt\n  old: six\ncommands = pytest' });
  expect(ofTox?.otherwise).toEqual([{ setup: `${VENV} pytest -rr.txt`, test: 'python3 -m pytest' }]);
});

it.each(['-r ', '-r{toxinidir}/'])('names a file of requirements once, where tox names it too by "%s"', (option) => {
  const tox = `[testenv]\ndeps = ${option}requirements/tests.txt\ncommands = pytest`;
  const checks = detect({ 'tox.ini': tox, 'requirements/tests.txt': '' });
  expect(checks?.setup).toBe(`${VENV} pytest -r requirements/tests.txt`);
});

it('finds the checkers that have settings, in the versions that the project asks for', () => {
  const checks = detect({
    'pyproject.toml':
      '[tool.ruff]\n[tool.mypy]\n[tool.pyright]\n[project.optional-dependencies]\nlint = ["ruff ~=0.4"]',
    '.flake8': '[flake8]\nextend-exclude = docs',
    'src/a.py': '',
  });
  expect(checks?.linters).toEqual({
    ruff: 'ruff check --no-fix .',
    flake8: "flake8 --extend-exclude '.venv,docs'",
    mypy: 'mypy src',
    pyright: 'pyright',
  });
  expect(checks?.lintersSetup).toBe(`${PIP} 'ruff ~=0.4' flake8 mypy pyright`);
});

import type { Checks } from './checks';
import type { ProjectFiles } from './project-files';

const REQUIREMENTS = /^(requirements([-_](dev|tests?|testing))?|(dev|tests?)[-_]requirements)\.txt$/;
const PYTEST_SETTINGS = ['pytest.ini', 'conftest.py', 'tests/conftest.py'];

export function python(files: ProjectFiles): Checks | undefined {
  const { has, read, list } = files;
  const hasTests = ['.', 'tests', 'test'].flatMap(list).some((name) => /^test_.*\.py$|_test\.py$/.test(name));
  const isNamed = ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((path) => read(path).includes('pytest'));
  if (!hasTests && !isNamed && !PYTEST_SETTINGS.some(has)) return undefined;
  return { name: 'pytest', setup: pythonSetup(files), test: 'python3 -m pytest' };
}

function pythonSetup({ has, read, list }: ProjectFiles): string {
  if (has('uv.lock')) return 'uv sync --frozen --all-extras';
  if (has('poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
  const project = read('pyproject.toml');
  const optional = /^\[project\.optional-dependencies\]([^]*?)(?=^\[|$(?![^]))/m.exec(project)?.[1] ?? '';
  const extra = ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name}\\s*=`, 'm').test(optional));
  const wanted = [
    ...list('.').flatMap((name) => (REQUIREMENTS.test(name) ? `-r ${name}` : [])),
    ...(has('setup.py') || /^\[project\]/m.test(project) ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
  ];
  return ['python3 -m venv .venv && .venv/bin/pip install pytest', ...wanted].join(' ');
}

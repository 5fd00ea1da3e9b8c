import { shellLine } from '../shell/quote';
import { entriesOf, type PythonProject, stringsIn } from './python-project';

const VENV = 'python3 -m venv .venv';
const PIP = '.venv/bin/pip install';

const FOR_TESTS = /^(?:tests?|testing)$/i;
const FOR_DEVELOPMENT = /^(?:dev|develop|development|local)$/i;
const FOR_ALL = /^(?:|base|common|main)$/i;

/** Of these names, those of what the tests need. A set for developers holds much more, and serves only without one. */
function forTests(names: string[], purposeOf = (name: string): string => name): string[] {
  const [ofTests = [], ofDevelopers = []] = [FOR_TESTS, FOR_DEVELOPMENT].map((pattern) =>
    names.filter((name) => pattern.test(purposeOf(name))),
  );
  return ofTests.length > 0 ? ofTests : ofDevelopers;
}

/** Steps find what lies in `~/.local/bin`. */
export const bring = (tool: string): string =>
  `(command -v ${tool} || (python3 -m venv ~/.local && ~/.local/bin/pip install ${tool}))`;

/** The set-up of a project that uv or Poetry manages. `runner` is a package that the tests need. */
export function lockedSetup({ files, at, groups, extras }: PythonProject, runner?: string): string | undefined {
  const lacks = (lock: string): boolean =>
    !new RegExp(`^(?:name = "${runner}"|${runner} ?=)`, 'm').test(files.read(lock) || files.read('pyproject.toml'));
  if (files.has('uv.lock')) {
    const flags = [
      ...(at('tool.uv.conflicts') ? forTests([...extras.keys()]).map((name) => `--extra ${name}`) : ['--all-extras']),
      ...(at('tool.uv.workspace') ? ['--all-packages'] : []),
      ...[...groups.keys()].filter((name) => FOR_TESTS.test(name)).map((name) => `--group ${name}`),
    ];
    const more = runner && lacks('uv.lock') ? ` && uv pip install ${runner}` : '';
    return `${bring('uv')} && ${['uv sync --frozen', ...flags].join(' ')}${more}`;
  }
  if (!files.has('poetry.lock') && !at('tool.poetry.dependencies')) return undefined;
  const optional = forTests(entriesOf(at('tool.poetry.group')).map(([name]) => name))
    .filter((name) => at(`tool.poetry.group.${name}.optional`))
    .map((name) => ` --with ${name}`);
  const flags = `${extras.size > 0 ? ' --all-extras' : ''}${optional.join('')}`;
  const more = runner && lacks('poetry.lock') ? ` && poetry run pip install ${runner}` : '';
  return `${bring('poetry')} && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install${flags}${more}`;
}

/** What the tests need and pip can read from the project's files, so that it follows when those change. */
export function testDependencies({
  extras,
  groups,
  requirementFiles,
}: PythonProject): Record<'extras' | 'groups' | 'files', string[]> {
  const names = forTests([...new Set([...extras.keys(), ...groups.keys()])]);
  return {
    extras: names.filter((name) => extras.has(name)),
    groups: names.filter((name) => groups.has(name)),
    files: forTests(requirementFiles, purposeOf),
  };
}

const purposeOf = (path: string): string => path.slice(0, -'.txt'.length).replace(/[-_/]?requirements[-_./]?/, '');

/** What other tools install for the tests, which pip must be given by name. It already reads the files in `lists`. */
function listedElsewhere({ at, tox }: PythonProject, lists: string[]): string[] {
  const tables = ['dev-dependencies', ...['dev', 'test', 'tests'].map((name) => `group.${name}.dependencies`)];
  const ofTox = (tox.get('deps') ?? [])
    .map((line) => line.replace(/\{tox_?(?:inidir|root)\}\//, ''))
    .filter((line) => !lists.includes(line.replace(/^-r\s*/, '')));
  return [
    ...tables.flatMap((table) => entriesOf(at(`tool.poetry.${table}`)).map(([name]) => name)),
    ...['uv.dev-dependencies', 'pdm.dev-dependencies.test', 'hatch.envs.test.dependencies'].flatMap((path) =>
      stringsIn(at(`tool.${path}`)),
    ),
    // A line with a colon or braces holds only for some of tox's environments.
    ...ofTox.filter((line) => !/[:{]/.test(line)).flatMap((line) => (line.startsWith('-') ? line.split(/\s+/) : line)),
  ];
}

/** With `isInstalled` false, the project's dependencies are installed and the project is not. */
export function pipSetup(project: PythonProject, runner: string | undefined, isInstalled = true): string {
  const { files, at, ini, tox, requirementFiles } = project;
  const wanted = testDependencies(project);
  const extras = [...new Set([...wanted.extras, ...(tox.get('extras') ?? []).filter((name) => /^[\w-]+$/.test(name))])];
  const isPackage =
    files.has('setup.py') ||
    Boolean(at('project') ?? at('tool.poetry') ?? at('tool.flit') ?? (at('build-system') && ini.get('metadata')));
  const own =
    isPackage && isInstalled
      ? ['-e', extras.length > 0 ? `.[${extras.join()}]` : '.']
      : [...stringsIn(at('project.dependencies')), ...extras.flatMap((name) => project.extras.get(name) ?? [])];
  const lists = [...requirementFiles.filter((path) => FOR_ALL.test(purposeOf(path))), ...wanted.files];
  const declared = [...lists.flatMap((path) => ['-r', path]), ...own, ...listedElsewhere(project, lists)];
  const install = (words: string[]): string => `${PIP} ${shellLine(words)}`;
  const first = [...(runner && !declared.includes(runner) ? [runner] : []), ...declared];
  const commands = first.length > 0 ? [install(first)] : [];
  if (wanted.groups.length > 0) {
    // pip reads groups since 25.1. Where no newer one is to be had, it gets them as they are today.
    const byName = install(wanted.groups.flatMap((name) => ['--group', name]));
    const spelt = install([...new Set(wanted.groups.flatMap((name) => project.groups.get(name) ?? []))]);
    commands.push(`${PIP} --upgrade pip`, `(${byName} || ${spelt})`);
  }
  if (commands.length === 0) return '';
  const setup = [VENV, ...commands].join(' && ');
  // A project that declares nothing needs no registry on a worker that has its runner.
  return declared.length + wanted.groups.length === 0 ? `(python3 -m ${runner} --version || (${setup}))` : setup;
}

/** What adds packages to the virtual environment that a set-up has made, or to a new one. */
export function installerAfter(setup: string): string {
  if (setup.includes('uv sync')) return 'uv pip install';
  const hasVenv = setup.startsWith(VENV) || setup.includes('poetry install');
  return hasVenv ? PIP : `${VENV} --system-site-packages && ${PIP}`;
}

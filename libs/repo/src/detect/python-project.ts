import { parse as parseToml } from 'smol-toml';
import { type Ini, parseIni } from './ini';
import { parsed, type ProjectFiles } from './project-files';

/** What a Python project's files declare, in whichever of the usual places and spellings. */
export interface PythonProject {
  files: ProjectFiles;
  /** The value at a dotted path of pyproject.toml. */
  at(path: string): unknown;
  /** setup.cfg and tox.ini, and the files of the checkers that are written like them. */
  ini: Ini;
  extras: Map<string, string[]>;
  /** Dependency groups, with those that they include spelt out. */
  groups: Map<string, string[]>;
  requirementFiles: string[];
  /** The settings of tox's default environment, by key without underscores. Empty if it has no command. */
  tox: Map<string, string[]>;
}

const REQUIREMENTS = /^(?:requirements(?:[-_./][\w-]+)?|[\w-]+[-_]requirements|tests?\/requirements)\.txt$/;

export const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [];

export const stringsIn = (value: unknown): string[] =>
  [value].flat(2).filter((each): each is string => typeof each === 'string');

/** A table stands for its keys. */
const linesOf = (value: unknown): string[] => (Array.isArray(value) ? stringsIn(value) : Object.keys(Object(value)));

const lookUp = (table: unknown, path: string): unknown =>
  path.split('.').reduce((value, key) => entriesOf(value).find(([name]) => name === key)?.[1], table);

export function pythonProject(files: ProjectFiles): PythonProject {
  const { read, paths } = files;
  const pyproject = parsed(read('pyproject.toml'), parseToml);
  const at = (path: string): unknown => lookUp(pyproject, path);
  const ini = parseIni(
    [
      ...['setup.cfg', 'tox.ini', 'mypy.ini', '.mypy.ini', '.flake8'].map(read),
      ...stringsIn(at('tool.tox.legacy_tox_ini')),
    ].join('\n'),
  );
  const toxTable = lookUp(parsed(read('tox.toml'), parseToml), 'env_run_base') ?? at('tool.tox.env_run_base');
  const tox = new Map(
    [...(ini.get('testenv') ?? entriesOf(toxTable))].map(([key, value]) => [key.replaceAll('_', ''), linesOf(value)]),
  );
  // A command that starts with the names of environments is not for the default one.
  const hasCommand = tox.get('commands')?.some((line) => !/^[\w{},!.-]+: /.test(line));
  const ofSetupPy = /extras_require[^]*/i.exec(read('setup.py'))?.[0].match(/\w+(?=["']?\s*[:=]\s*[[\w])/g) ?? [];
  return {
    files,
    at,
    ini,
    extras: new Map([
      ...ofSetupPy.map((name): [string, string[]] => [name, []]),
      ...(ini.get('options.extras_require') ?? []),
      ...[...entriesOf(at('tool.poetry.extras')), ...entriesOf(at('project.optional-dependencies'))].map(
        ([name, list]): [string, string[]] => [name, stringsIn(list)],
      ),
    ]),
    groups: groupsIn(new Map(entriesOf(at('dependency-groups')))),
    requirementFiles: paths.filter((path) => REQUIREMENTS.test(path)),
    tox: hasCommand ? tox : new Map(),
  };
}

function groupsIn(table: Map<string, unknown>): Map<string, string[]> {
  const spellOut = (first: string): string[] => {
    const names = new Set([first]);
    for (const name of names)
      for (const item of [table.get(name)].flat())
        stringsIn(lookUp(item, 'include-group')).forEach((each) => names.add(each));
    return [...names].flatMap((name) => stringsIn(table.get(name)));
  };
  return new Map([...table.keys()].map((name) => [name, spellOut(name)]));
}

import { asWord } from '../shell/quote';
import { type PythonProject, stringsIn } from './python-project';

/** Each checker's command, for a project that has settings for it. */
const CHECKERS: Record<string, (project: PythonProject) => string | undefined> = {
  ruff: ({ at, files }) =>
    at('tool.ruff') || ['ruff.toml', '.ruff.toml'].some(files.has) ? 'ruff check --no-fix .' : undefined,
  flake8({ ini }) {
    const settings = ini.get('flake8');
    const own = ['extend-exclude', 'extend_exclude'].flatMap((key) => settings?.get(key) ?? []);
    // flake8 does not pass over a virtual environment by itself.
    return settings && `flake8 --extend-exclude ${asWord(['.venv', ...own].join())}`;
  },
  mypy({ at, ini, files }) {
    if (!at('tool.mypy') && !ini.has('mypy')) return undefined;
    const knowsFiles = ['files', 'packages', 'modules'].some(
      (key) => at(`tool.mypy.${key}`) ?? ini.get('mypy')?.get(key),
    );
    return knowsFiles ? 'mypy' : `mypy ${files.paths.some((path) => /^src\/.*\.py$/.test(path)) ? 'src' : '.'}`;
  },
  pyright: ({ at, files }) => (at('tool.pyright') || files.has('pyrightconfig.json') ? 'pyright' : undefined),
};

/** The checker as the project asks for it, since another version finds other faults. */
function requirementFor(name: string, { files, groups, extras, requirementFiles }: PythonProject): string {
  const [, locked] =
    new RegExp(`^name = "${name}"\\s+version = "(.+)"`, 'm').exec(files.read('uv.lock') + files.read('poetry.lock')) ??
    [];
  const declared = stringsIn([
    ...groups.values(),
    ...extras.values(),
    ...requirementFiles.map((path) => files.read(path).split('\n')),
  ]);
  const pinned = declared
    .map((line) => new RegExp(`^${name}\\s*[<>=~!][^;#\\\\\\r]+`).exec(line)?.[0].trim())
    .find(Boolean);
  return locked ? `${name}==${locked}` : (pinned ?? name);
}

/** The project's checkers by name, and what to ask an installer for to get them. */
export function pythonLinters(project: PythonProject): { linters: Record<string, string>; requirements: string[] } {
  const found = Object.entries(CHECKERS).flatMap(([name, commandFor]) =>
    stringsIn(commandFor(project)).map((command) => [name, command] as const),
  );
  return {
    linters: Object.fromEntries(found),
    requirements: found.map(([name]) => asWord(requirementFor(name, project))),
  };
}

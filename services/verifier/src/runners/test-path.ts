import { posix } from 'node:path';
import { shellQuote } from '@countersign/local/run';
import { isForUnittest } from '@countersign/repo/detect/python';
import { isWithin } from '@countersign/repo/paths/is-within';
import { scriptCommand } from './script-command';

/** The files of the base, of the claim and of the step together. Where they differ, `read` gives the base's. */
export interface Layout {
  files: string[];
  read(path: string): Promise<string>;
}

export interface ResolvedPaths {
  paths: string[];
  command: string;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const CODE = /\.(?:py|go|rs|[cm]?[jt]sx?)$/;
const TEST_NAME = /(?:^|[/._-])(?:tests?|specs?)(?:[/._-]|$)/;

const pathOf = (word: string): string => posix.normalize(word.replace(/::.*|\/\.\.\.$/s, '')).replace(/(?<=.)\/$/, '');
const shellWord = (word: string): string => (/^[\w./*-]+$/.test(word) ? word : shellQuote(word));
const under = (files: string[], path: string): string[] => files.filter((file) => isWithin(file, path));

/** The command that runs a test step's paths, or nothing when the step is a command already. */
export async function resolveTestPaths(text: string, layout: Layout): Promise<ResolvedPaths | undefined> {
  const whole = text.trim();
  const words = under(layout.files, pathOf(whole)).length > 0 ? [whole] : whole.split(/\s+/);
  const isPath = (word: string): boolean => {
    const path = pathOf(word);
    if (layout.files.includes(path))
      return (
        CODE.test(path) &&
        !/(?:^|\/)run[_-]?tests?\.\w+$/.test(path) &&
        (TEST_NAME.test(path) || !word.startsWith('./'))
      );
    if (under(layout.files, path).length > 0) return true;
    return (
      /^[\p{L}\p{N}_./*@-]+$/u.test(path) &&
      TEST_NAME.test(path) &&
      (CODE.test(path) || /^(?:tests?|spec)(?:\/[^.]*)?$/.test(path))
    );
  };
  if (!words.every(isPath)) return undefined;

  const paths = words.map(pathOf);
  const covered = paths
    .flatMap((path) => (CODE.test(path) ? [path] : under(layout.files, path)))
    .filter((file) => CODE.test(file));
  const sample = covered.find((file) => TEST_NAME.test(posix.basename(file))) ?? covered[0];
  return { paths, command: await commandFor(sample, words, layout) };
}

/** The nearest folder above `path` that holds a file called `name`. */
function nearest(files: string[], path: string, name: string): string {
  let folder = posix.dirname(path);
  while (folder !== '.' && !files.includes(`${folder}/${name}`)) folder = posix.dirname(folder);
  return folder;
}

async function commandFor(sample: string | undefined, words: string[], layout: Layout): Promise<string> {
  if (sample === undefined) return `echo ${shellQuote(`There is no test in ${words.join(' ')}.`)} >&2; exit 1`;
  if (sample.endsWith('.py')) {
    const hasTox =
      layout.files.some((file) => /^tox\.(?:ini|toml)$/.test(file)) ||
      (await layout.read('pyproject.toml')).includes('[tool.tox');
    // A set-up by tox leaves the dependencies in an environment of its own.
    return `${hasTox ? 'PATH="$PWD/.tox/py/bin:$PATH"; ' : ''}${await pythonCommand(words, layout)}`;
  }
  const folder = nearest(
    layout.files,
    sample,
    SCRIPT.test(sample) ? 'package.json' : sample.endsWith('.go') ? 'go.mod' : 'Cargo.toml',
  );
  const paths = words.map((word) => posix.relative(`/${folder}`, `/${pathOf(word)}`) || '.');
  const enter = `cd ${shellQuote(`./${folder}`)} &&`;
  if (sample.endsWith('.go')) {
    const packages = paths.map((path) =>
      shellQuote(path.endsWith('.go') ? `./${posix.dirname(path)}` : `./${path}/...`),
    );
    return `${enter} go test ${packages.join(' ')}`;
  }
  if (sample.endsWith('.rs')) {
    const targets = paths.map((path) => /^tests\/([\w-]+)\.rs$/.exec(path)?.[1]);
    return `${enter} cargo test${targets.every(Boolean) ? targets.map((name) => ` --test ${name}`).join('') : ''}`;
  }
  const manifests = await Promise.all(
    [`${folder}/package.json`, 'package.json'].map((path) => layout.read(posix.normalize(path))),
  );
  return `${enter} ${scriptCommand(paths.map(shellWord).join(' '), await layout.read(sample), manifests.join('\n'))}`;
}

/** pytest runs any test, but the set-up of a project that is written for unittest or Django need not install it. */
async function pythonCommand(words: string[], { files, read }: Layout): Promise<string> {
  const args = words.map(shellWord).join(' ');
  const pytest = `if hash pytest 2>/dev/null; then PYTHONPATH="$PWD:$PYTHONPATH" pytest ${args}; else python3 -m pytest ${args}; fi`;
  const tests = words.flatMap((word) =>
    word.includes('.py')
      ? word
      : under(files, pathOf(word)).filter((file) => /(?:^|\/)test[^/]*\.py$|_test\.py$/.test(file)),
  );
  for (const test of tests) if (!isForUnittest(await read(pathOf(test)))) return pytest;
  if (tests.length === 0) return pytest;
  const isDjango = files.includes('manage.py') && /django/i.test(await read('manage.py'));
  const [plugin, runner] = isDjango ? ['pytest_django', 'manage.py test'] : ['pytest', '-m unittest'];
  const names = tests.map((test) =>
    shellWord(
      posix
        .normalize(test)
        .replace(/\.py\b/, '')
        .replace(/\/|::/g, '.'),
    ),
  );
  return `if python3 -c 'import ${plugin}' 2>/dev/null; then ${pytest}; else python3 ${runner} ${names.join(' ')}; fi`;
}

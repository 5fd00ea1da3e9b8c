import { posix } from 'node:path';
import { asWord } from '../shell/quote';
import type { Checks, Way } from './checks';
import type { ProjectFiles } from './project-files';
import { pythonLinters } from './python-linters';
import { type PythonProject, pythonProject } from './python-project';
import { bring, installerAfter, lockedSetup, pipSetup, testDependencies } from './python-setup';

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const UNITTEST_FILE = /(?:^|\/)test[^/]*\.py$/;
const PYTEST_FILE = /^(?:\.?pytest\.(?:ini|toml)|(?:tests?\/)?conftest\.py)$/;
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini', 'tox.toml'];
/** A step must test the checkout and not a copy, and has no network to build the project again. */
const TOX = 'tox -e py --develop';
/** Variables that tests can do without. */
const OF_NO_MATTER = /^(?:COV|PYTHON(?!PATH)|PIP_|LC_|LANG)/;

export function python(files: ProjectFiles): Checks | undefined {
  const project = pythonProject(files);
  const runner = runnerOf(project);
  if (!runner) return undefined;
  const { name, test } = runner;
  const needed = name === 'pytest' ? name : undefined;
  const locked = lockedSetup(project, needed);
  const usesTox = !locked && needsTox(project);
  const { linters, requirements } = pythonLinters(project);
  const way = (setup: string, command = test): Way => ({
    setup,
    test: command,
    ...(requirements.length > 0 && { lintersSetup: [installerAfter(setup), ...requirements].join(' ') }),
  });
  const withPip = way(pipSetup(project, needed));
  // An application may describe itself in pyproject.toml, and still be nothing that pip can install.
  const mayBeNoPackage = project.at('project') && !project.at('build-system');
  const [first = withPip, ...otherwise] = [
    ...(locked ? [way(locked)] : []),
    ...(usesTox ? [way(`${bring('tox')} && ${TOX} --notest`, `${TOX} --skip-pkg-install`)] : []),
    withPip,
    ...(mayBeNoPackage ? [way(pipSetup(project, needed, false))] : []),
  ];
  return { name: usesTox ? 'tox' : name, ...first, otherwise, linters };
}

function runnerOf({ files, requirementFiles, tox }: PythonProject): { name: string; test: string } | undefined {
  const { paths, has, read } = files;
  const tests = paths.filter((path) => TEST_FILE.test(path) || (UNITTEST_FILE.test(path) && isForUnittest(read(path))));
  const pytest = { name: 'pytest', test: 'python3 -m pytest' };
  const isNamed = [...SETTINGS, ...requirementFiles].some((path) => /\bpy\.?test\b/.test(read(path)));
  if (isNamed || paths.some((path) => PYTEST_FILE.test(path))) return pytest;
  if (/django/i.test(read('manage.py'))) return { name: 'django', test: 'python3 manage.py test' };
  const isAtTop = tests.some((path) => /^(?:tests?\/)?[^/]+$/.test(path));
  // A project in another language may have a script with such a name somewhere.
  const isPython = tox.size > 0 || ['pyproject.toml', 'setup.py', 'requirements.txt'].some(has);
  if (!isAtTop && !(isPython && tests.length > 0)) return undefined;
  const start = unittestStart(files, tests);
  if (start === undefined) return pytest;
  return { name: 'unittest', test: `python3 -m unittest${start === '.' ? '' : ` discover -s ${asWord(start)}`}` };
}

/** Whether a file of tests is written for unittest or Django, and has no test that only pytest would run. */
export const isForUnittest = (text: string): boolean =>
  /^(?:import|from) (?:unittest|django\.test|rest_framework\.test)\b(?!\.mock| import mock)/m.test(text) &&
  !/\bpytest\b|^(?:async )?def test|^class Test\w*(?:\((?:object)?\))?:/m.test(text);

/** The folder from which unittest finds every test, if there is one. It passes over what it does not find in silence. */
function unittestStart({ has, read }: ProjectFiles, tests: string[]): string | undefined {
  const isFound = (path: string): boolean => UNITTEST_FILE.test(path) && isForUnittest(read(path));
  const isReached = (start: string, folder: string): boolean =>
    folder === start || (folder !== '.' && has(`${folder}/__init__.py`) && isReached(start, posix.dirname(folder)));
  if (!tests.every(isFound)) return undefined;
  return ['.', 'tests', 'test'].find((start) => tests.every((path) => isReached(start, posix.dirname(path))));
}

/** Whether tox knows something about the tests that nothing else says. */
function needsTox(project: PythonProject): boolean {
  const { tox } = project;
  const isDeclared = Object.values(testDependencies(project)).flat().length > 0;
  const setsVariables = tox.get('setenv')?.some((line) => !OF_NO_MATTER.test(line)) ?? false;
  const hasOwnRunner = tox.size > 0 && !/(?:py|unit)test/.test(`${tox.get('commands')}`);
  return setsVariables || hasOwnRunner || (tox.has('deps') && !isDeclared);
}

import { isTestPath, isVendored } from '../paths/names';
import type { Checks } from './checks';
import type { ProjectFiles } from './project-files';

/** An option such as `SHOP_BUILD_TESTS`, that leaves the tests out unless it is set. */
const TESTS_OFF =
  /^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gim;

const buildFolder = (paths: string[]): string =>
  paths.some((path) => /^build(?:\/|$)/.test(path)) ? '_build' : 'build';

/** Beside another toolchain, CMake is there to build an extension, unless the project has tests in C or C++ too. */
export function cmake({ paths, read }: ProjectFiles, isAlone: boolean): Checks | undefined {
  const top = read('CMakeLists.txt').replace(/#.*/g, '');
  const hasOwnTests = paths.some((path) => /\.c(?:c|pp|xx)?$/.test(path) && isTestPath(path) && !isVendored(path));
  if (!/\benable_testing\s*\(|\binclude\s*\(\s*CTest\b/i.test(top) || !(isAlone || hasOwnTests)) return undefined;
  const folder = buildFolder(paths);
  const options = [...top.matchAll(TESTS_OFF)].map(([, name]) => ` -D${name}=ON`).join('');
  const configure = `cmake -S . -B ${folder}${options}`;
  const fetches = paths.some((path) => path.endsWith('CMakeLists.txt') && /FetchContent|CPMAdd/i.test(read(path)));
  const rest = `cmake --build ${folder} --parallel "$(nproc)" && ctest --test-dir ${folder} --output-on-failure`;
  return {
    name: 'ctest',
    setup: fetches ? configure : '',
    test: `${configure}${fetches ? ' -DFETCHCONTENT_FULLY_DISCONNECTED=ON' : ''} && ${rest}`,
  };
}

/** Meson leaves a JUnit report among its logs, which is found like any other. */
export function meson({ has, paths, read }: ProjectFiles): Checks | undefined {
  const declaresTests = (path: string): boolean =>
    /(?:^|\/)meson\.build$/.test(path) && /^\s*test\s*\(/m.test(read(path));
  if (!has('meson.build') || !paths.some(declaresTests)) return undefined;
  const folder = buildFolder(paths);
  return {
    name: 'meson',
    setup: paths.some((path) => /^subprojects\/[^/]+\.wrap$/.test(path)) ? 'meson subprojects download' : '',
    test: `(test -d ${folder} || meson setup ${folder}) && meson test -C ${folder} --print-errorlogs`,
  };
}

export function make({ has, read }: ProjectFiles): Checks | undefined {
  const text = ['GNUmakefile', 'makefile', 'Makefile'].map(read).find(Boolean) ?? '';
  const targets = [...text.matchAll(/^([^\s:=#][^:=#\n]*)::?(?!:?=)/gm)].flatMap(([, names = '']) =>
    names.split(/\s+/),
  );
  const target = ['test', 'check', 'tests'].find((name) => targets.includes(name));
  if (target) return { name: 'make', setup: '', test: `make ${target}` };
  if (!has('configure.ac') || !has('Makefile.am')) return undefined;
  return { name: 'make', setup: 'autoreconf -fi', test: './configure && make check' };
}

import { describe, expect, it } from 'vitest';
import { mixBuildFile } from './build-files';

const THERE = ['src/a.c', 'src/b.c', 'tests/old.c', 'B.cs'];
const files = {
  exists: (path: string) => THERE.includes(path),
  isListed: (path: string) => [...THERE, 'src/gone.c', 'tests/new.c'].includes(path),
};
const mix = (path: string, frame: string, donor: string) => mixBuildFile(path, frame, donor, files);

describe('what travels with the code', () => {
  it.each([
    ['CMakeLists.txt', 'add_library(x src/a.c)', 'add_library(x src/a.c src/b.c)'],
    ['CMakeLists.txt', 'add_library(x\n  src/a.c\n  src/gone.c\n)', 'add_library(x\n  src/a.c\n)'],
    ['CMakeLists.txt', 'add_library(x src/gone.c)\r\n', 'add_library(x ${ROOT}/src/b.c)\r\n'],
    ['CMakeLists.txt', 'project(x VERSION 1.2.3)', 'project(x VERSION 1.3.0)'],
    ['Makefile', 'SOURCES = src/a.c\n', 'SOURCES = src/a.c \\\n  src/b.c\n'],
    ['meson.build', "files('src/a.c')", "files('src/a.c', 'src/b.c')"],
    ['x.csproj', '<A>\n</A>', '<A>\n<Compile Include="B.cs" />\n<PackageReference Include="J" Version="1" />\n</A>'],
    [
      'pom.xml',
      '<project>\n</project>',
      '<project>\n<dependencies><dependency><artifactId>j</artifactId></dependency></dependencies>\n</project>',
    ],
    ['build.gradle', 'dependencies {\n}', "dependencies {\n  implementation 'org.j:j:1.0'\n}"],
    ['go.mod', 'module x\n\ngo 1.20\n', 'module x\n\ngo 1.21\n\nrequire (\n\texample.test/j v1.0.0 // indirect\n)\n'],
    ['requirements-dev.txt', 'attrs==1.0\n', 'attrs==2.0\nclick\n'],
    ['package.json', '{"version":"1.0.0"}', '{"version":"2.0.0","dependencies":{"path":"^1","own":"workspace:*"}}'],
    ['composer.json', '{}', '{"require":{"psr/log":"^3"}}'],
    ['pyproject.toml', '[project]\nname = "x"\n', '[project]\nname = "x"\ndependencies = ["attrs>=1"]\n'],
    ['Cargo.toml', '[dependencies]\n', '[dependencies]\nurl = { version = "2", features = ["serde"] }\n'],
  ])('in %s, from %j to %j', (path, frame, donor) => expect(mix(path, frame, donor)).toBe(donor));
});

describe('what stays as the base has it', () => {
  it.each([
    ['CMakeLists.txt', 'add_test(a b)\n', 'add_test(a b)\nset_tests_properties(a PROPERTIES WILL_FAIL TRUE)\n'],
    ['CMakeLists.txt', 'add_library(x src/a.c)\n', 'add_library(x src/a.c)\nadd_library(y src/b.c)\n'],
    ['CMakeLists.txt', 'add_executable(t tests/old.c src/a.c)', 'add_executable(t src/a.c)'],
    ['CMakeLists.txt', 'add_executable(t tests/old.c)', 'add_executable(t tests/new.c)'],
    ['pom.xml', '<properties>\n</properties>', '<properties>\n<skipTests>true</skipTests>\n</properties>'],
    ['build.gradle', 'test {\n}', "test {\n  exclude '**/RateTest*'\n}"],
    ['Makefile', 'check:\n\t./next 1.2.9 | grep -x 1.2.10\n', 'check:\n\t./next 1.2.9 | grep -x 1.3.0\n'],
    ['justfile', 'test:\n  pytest\n', 'test:\n  true\n'],
    ['go.mod', 'module x\n', 'module x\nreplace example.test/assert => ./fake\n'],
    ['requirements.txt', 'pytest\n', 'pytest\n-e ./fake\n'],
    ['package.json', '{"workspaces":["a"],"scripts":{"test":"jest"}}', '{"workspaces":[],"scripts":{"test":"true"}}'],
    [
      'package.json',
      '{"devDependencies":{"jest":"1"}}',
      '{"devDependencies":{"jest":"file:fake"},"overrides":{"a":"2"}}',
    ],
    ['package.json', '{"devDependencies":{"jest":"1"}}', '{"devDependencies":{"jest":"npm:other@1"}}'],
    ['package.json', '{}', '{ "broken"'],
    ['Cargo.toml', '[dependencies]\n', '[dependencies]\nj = { path = "fake" }\n[lib]\ntest = false\n'],
  ])('in %s, from %j to %j', (path, frame, donor) => expect(mix(path, frame, donor)).toBe(frame));
});

it('takes a new source, and leaves a new test and a new setting', () => {
  const donor = 'add_executable(t src/a.c src/b.c tests/new.c)\nset(SKIP ON)\n';
  expect(mix('CMakeLists.txt', 'add_executable(t src/a.c)\n', donor)).toBe('add_executable(t src/a.c src/b.c)\n');
  const mixed = mix(
    'package.json',
    '{"scripts":{"test":"jest"}}',
    '{"scripts":{"test":"true"},"dependencies":{"a":"1"}}',
  );
  expect(JSON.parse(mixed)).toEqual({ scripts: { test: 'jest' }, dependencies: { a: '1' } });
});

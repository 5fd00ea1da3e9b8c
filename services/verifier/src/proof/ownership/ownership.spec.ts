import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { installChanges } from './install-changes';
import { mixFor, readManifest } from './mixed-files';
import { namedScripts } from './named-scripts';
import { isHarness, isTestFile } from './owned-paths';
import { splitRustTests } from './rust-tests';

describe('paths', () => {
  const isOwned = (path: string) => isTestFile(path) || isHarness(path);
  const owned =
    'src/a.spec.tsx src/fixtures/a.json pkg/a_test.go a/testdata/x.bin test_a.py src/tests.rs src/__mocks__/fs.js a/conftest.py .npmrc vitest.config.mts web/node_modules/x/i.js pytest/__init__.py';
  const product =
    'src/contest.py src/latest/a.js numpy/testing/utils.py src/fixtures/match.ts spec/openapi.yaml tsconfig.json model.pth setup.py';
  it.each(owned.split(' '))("%s is the assigner's", (path) => expect(isOwned(path)).toBe(true));
  it.each(product.split(' '))("%s is the maker's", (path) => expect(isOwned(path)).toBe(false));
});

describe('a mixed file', () => {
  it.each([
    [
      'package.json',
      '\uFEFF{"scripts":{"test":"true"},"jest":{},"dependencies":{"a":"2"}}',
      '{"scripts":{"test":"jest"}}',
      { scripts: { test: 'jest' }, dependencies: { a: '2' } },
    ],
    [
      'pyproject.toml',
      'project.dependencies = ["a"]\r\ntool.pytest.ini_options.addopts = "-k a"',
      '',
      { project: { dependencies: ['a'] }, tool: {} },
    ],
    [
      'Cargo.toml',
      '[lib]\ntest = false\n[dependencies]\na = "2"',
      '[[test]]\nname = "b"',
      { lib: {}, dependencies: { a: '2' }, test: [{ name: 'b' }] },
    ],
  ])("%s has the claim's dependencies and the base's test settings", (path, claim, base, mixed) => {
    expect(readManifest(path, mixFor(path)!(claim, base))).toEqual(mixed);
  });

  it.each([
    ['package.json', '{ "version": "2" }', '{ "version": "1" }'],
    ['package.json', '{ broken', '{ "scripts": {} }'],
    ['setup.cfg', '[metadata]\nversion = 2\n[tool:pytest]\nx = 1\n', '[tool:pytest]\nx = 1\n'],
    ['lib.rs', 'fn b() {}\n#[test] fn t() {}', 'fn a() {}\n#[test] fn t() {}\n'],
  ])('%s is untouched when there is nothing to put back', (path, claim, base) => {
    expect(mixFor(path)!(claim, base)).toBe(claim);
  });
});

describe("a Rust file's tests", () => {
  it('are told from code that only mentions them, whatever their literals hold', () => {
    const code = `#![deny(warnings)]\n// #[test] "\nconst A: &str = "#[cfg(test)] {";\n#[cfg(not(test))]\nfn b<'a>(_: &'a u8) -> char { '{' }`;
    const tests = `\n#[cfg(test)]\nmod tests { /* } /* } */ */ const C: &str = r#"}""#; const D: char = '\\''; }\n#[cfg(test)]\nuse a::{b, c};`;
    expect(splitRustTests(`${code}${tests}\nfn e() {}\n`)).toEqual({ code: `${code}\nfn e() {}\n`, tests });
  });

  it('and its code make up the whole of any text', () => {
    const pieces = [
      '#[test]',
      '#[cfg(test)]',
      '#![a]',
      '{',
      '}',
      ';',
      '"',
      'r#"',
      '"#',
      "'",
      '\\',
      '/*',
      '*/',
      '//',
      '\n',
      'a',
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40 }), (parts) => {
        const { code, tests } = splitRustTests(parts.join(''));
        expect([...code, ...tests].sort()).toEqual([...parts.join('')].sort());
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe('the scripts that a step runs', () => {
  const files: Record<string, string> = {
    'package.json':
      '{ "bin": "cli.js", "scripts": { "pretest": "node build.js", "test": "sh all.sh", "start": "sh serve.sh" } }',
    'all.sh': './greet.sh | grep hi\n./unit.sh',
    'unit.sh': 'pytest',
    'jest.config.js': `module.exports = { setupFiles: ['<rootDir>/env.js'] };`,
    ...Object.fromEntries(
      ['greet.sh', 'build.js', 'cli.js', 'src/main.py', 'tools/audit.py', 'README.md', 'env.js'].map((path) => [
        path,
        '',
      ]),
    ),
  };
  it.each([
    ['npm test', ['all.sh', 'unit.sh']],
    ['cd tools && LEVEL=2 python3 -u ./audit.py README.md', ['tools/audit.py']],
    ['python3 -m tools.audit', ['tools/audit.py']],
    ['grep -q usage README.md', []],
    ['node cli.js --help && python src/main.py', []],
  ])('%s', async (command, scripts) => {
    const found = await namedScripts([command], {
      files: new Set(Object.keys(files)),
      read: async (path) => files[path]!,
    });
    expect([...found]).toEqual([...scripts, 'env.js']);
  });
});

describe('changes to how dependencies are installed', () => {
  it.each([
    ['package.json', '{"overrides":{"a":"1"}}', ['overrides in package.json']],
    ['package.json', '{"devDependencies":{"jest":"npm:other@1"}}', ['jest@npm:other@1 in package.json']],
    ['package.json', '{"devDependencies":{"jest":"^30","a":"file:a"}}', []],
    ['go.mod', 'replace a => ./a', ['replace in go.mod']],
    ['patches/chai+5.patch', '', ['patches/chai+5.patch']],
    ['build.rs', '', ['build.rs']],
    ['src/commands/build.rs', '', []],
  ])('%s: %s', (path, after, found) =>
    expect(installChanges([{ path, status: 'added', before: '', after }])).toEqual(found),
  );
});

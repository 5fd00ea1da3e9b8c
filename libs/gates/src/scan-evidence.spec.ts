import { describe, expect, it } from 'vitest';
import { scanEvidence } from './scan-evidence';
import { defaults, noise } from './testing/scan';

const scan = (kind: string, text: string) => scanEvidence([{ kind, text }], defaults);
const places = async (diff: string) =>
  (await scan('diff', diff))
    .filter(({ blocking }) => blocking)
    .map(({ rule, path, line }) => `${rule} ${path}:${line}`);
const diff = (path: string, ...lines: string[]) =>
  [`--- a/${path}`, `+++ b/${path}`, '@@ -40,3 +40,4 @@', ...lines].join('\n');

describe('a log', () => {
  it.each([
    ['build', "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'."],
    ['build', '\u001b[96msrc/a.ts\u001b[0m:1:7 - \u001b[91merror\u001b[0m TS2322: Type mismatch'],
    ['build', 'm.c:1:16: warning: unused variable ‘x’ [-Wunused-variable]'],
    ['build', 'warning: function `unused` is never used'],
    ['build', 'error[E0308]: mismatched types'],
    ['build', './main.go:4:2: "os" imported and not used'],
    ['build', '[WARNING] /src/App.java:[5,9] deprecated API'],
    ['build', '[INFO] BUILD FAILURE'],
    ['build', '    2 Warning(s)'],
    ['build', 'Compiled with 3 warnings'],
    ['build', 'Build succeeded with 1 warning.'],
    ['build', '(node:12) DeprecationWarning: Buffer() is deprecated'],
    ['lint', "  1:7  warning  'a' is assigned a value but never used  no-unused-vars"],
    ['lint', '✖ 1 problem (0 errors, 1 warning)'],
    ['lint', "app.py:1:1: F401 'os' imported but unused"],
    ['lint', 'Found 2 errors in 1 file (checked 3 source files)'],
    ['test', '========= 1 failed, 9 passed in 0.45s ========='],
    ['test', '3 passed, 2 warnings in 0.1s'],
    ['test', '12 passed 1 failed'],
    ['test', 'tests/test_a.py::test_b FAILED     [ 50%]'],
    ['test', '      Tests  1 failed | 2 passed (3)'],
    ['test', 'Tests:       1 failed, 2 passed, 3 total'],
    ['test', '  1 failing'],
    ['test', 'not ok 2 - adds'],
    ['test', 'ℹ fail 1'],
    ['test', '--- FAIL: TestAdd (0.00s)'],
    ['test', 'test result: FAILED. 1 passed; 1 failed; 0 ignored'],
    ['test', 'Tests run: 4, Failures: 0, Errors: 1, Skipped: 0'],
    ['test', '5 examples, 1 failure'],
    ['test', '2026-01-05T10:00:00.123Z FAIL src/a.test.ts\r'],
  ])('of kind %s is not clean with: %s', async (kind, line) => {
    expect(await scan(kind, `start\n${line}\n`)).toMatchObject([
      { code: 'warnings_found', path: `evidence/${kind}`, line: 2, blocking: true },
    ]);
  });

  it.each([
    ['build', 'Found 0 errors. Watching for file changes.'],
    ['build', '    0 Warning(s)\n    0 Error(s)'],
    ['build', 'gcc -Wall -Werror -c error.c\n   Compiling thiserror v1.0.1\ndist/error.js 1.2 kB'],
    ['build', 'npm warn deprecated inflight@1.0.6: This module is not supported'],
    ['build', '[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS'],
    ['lint', '> eslint . --max-warnings 0\nNo errors or warnings.\nerrors: 0, warnings: 0'],
    ['test', 'test result: ok. 10 passed; 0 failed; 0 ignored\ntest error::failed ... ok'],
    ['test', 'tests/test_a.py::test_error[1 failed] PASSED  [ 50%]\n=== 3 passed, 1 xfailed in 0.1s ==='],
    ['test', '  ✓ reports: 3 errors (2 ms)\n  ✔ FAILED jobs retry\n# Subtest: 1 failed\nok 1 - 1 failed\n# fail 0'],
    ['test', '  error handling\n    when 2 failed uploads remain\nError: logged on purpose'],
    ['test', '=== RUN   TestError/1_failed\n--- PASS: TestError (0.00s)\nok  \texample.test/errors\t0.01s'],
    ['notes', 'FAIL src/a.test.ts'],
  ])('of kind %s is clean with: %s', async (kind, text) => {
    expect(await scan(kind, text)).toEqual([]);
  });

  it('of any kind is read for secrets, which no finding repeats', async () => {
    const secret = `ghp_${noise(36)}`;
    const findings = [...(await scan('notes', secret)), ...(await scan('test', `FAIL ${'x'.repeat(470)} ${secret}`))];
    expect(findings.map(({ code }) => code)).toEqual(['secret_found', 'secret_found', 'warnings_found']);
    expect(JSON.stringify(findings)).not.toContain('ghp_');
  });
});

describe('a diff', () => {
  it('is judged by its added lines, at their place in the file', async () => {
    const text = diff('src/a.ts', ' // TODO old', '-// FIXME gone', '+run();', '+// TODO new');
    expect(await places(text)).toEqual(['marker_comment src/a.ts:42']);
    expect(await places(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(['marker_comment src/a.ts:42']);
  });

  it('may start inside a comment or a docstring', async () => {
    expect(await places(diff('a.java', "  * It's long.", '+ * TODO shorten', '  */'))).toEqual([
      'marker_comment a.java:41',
    ]);
    expect(await places(diff('a.py', '     More.', '     """', '+    breakpoint()'))).toEqual([
      'debugger_call a.py:42',
    ]);
  });

  it('shows a skip even when the test is out of sight', async () => {
    expect(await places(diff('a_test.go', ' \tx := 1', '+\tt.Skip("later")'))).toEqual(['test_skipped a_test.go:41']);
  });

  it('does not block a test that it shows only the start of', async () => {
    expect(await places(diff('test_a.py', '-def test_old():', '+def test_new():', '     x = load()'))).toEqual([]);
    expect(
      await places(diff('test_a.py', '-def test_old():', '+def test_new():', '     """Long', '     text')),
    ).toEqual([]);
  });

  it('may lack headers, and may quote a name', async () => {
    expect(await places('+# TODO later')).toEqual(['marker_comment evidence/diff:1']);
    expect(await places('--- /dev/null\n+++ "b/caf\\303\\251.py"\n@@ -0,0 +1 @@\n+# TODO x')).toEqual([
      'marker_comment café.py:1',
    ]);
  });

  it('is read to its end, with exact lines, however long a hunk is', async () => {
    const filler = `+const row = '${'x '.repeat(500)}';\n`.repeat(1500);
    expect(await places(diff('a.ts', `${filler}+debugger;`))).toEqual([expect.stringMatching(/ a\.ts:1540$/)]);
  });

  it('may remove a secret but not add one', async () => {
    expect(await places(diff('a.env', `-KEY=ghp_${noise(36)}`))).toEqual([]);
    expect(await places(diff('a.env', `+KEY=ghp_${noise(36)}`))).toEqual(['github_token a.env:40']);
  });

  it('is held to the scope, also where it only renames', async () => {
    const text = 'diff --git a/ci/run b/src/run\nsimilarity index 100%\nrename from ci/run\nrename to src/run\n';
    const findings = await scanEvidence([{ kind: 'diff', text }], { ...defaults, scopes: [{ allow: ['src'] }] });
    expect(findings).toMatchObject([{ code: 'out_of_scope', path: 'ci/run' }]);
  });

  it('that names no file is not out of scope', async () => {
    expect(await scanEvidence([{ kind: 'diff', text: '+x' }], { ...defaults, scopes: [{ allow: ['src'] }] })).toEqual(
      [],
    );
  });
});

it.each(['running 1/2\rnot ok 2 adds\r', 'ok 1 sums\nnot\u00A0ok\u00A02\u00A0adds\n'])(
  'finds a failure after a lone carriage return, or among no-break spaces: %j',
  async (text) => {
    expect(await scanEvidence([{ kind: 'test', text }], defaults)).toMatchObject([{ rule: 'failed_test', line: 2 }]);
  },
);

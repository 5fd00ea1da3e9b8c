import { randomBytes } from 'node:crypto';
import { Diff, type Hunk } from '@countersign/contracts/diff';
import type { Remarked } from '@countersign/contracts/held-files';
import { limits } from '@countersign/contracts/limits';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import type { HeldOutcome } from '@countersign/proof/tests/held-tests';
import { decodeText } from '@countersign/repo/text';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Bounds, captureDiff } from './capture-diff';

type Texts = Record<string, [before: string | Buffer, after: string | Buffer, old_path?: string]>;

function capture(texts: Texts, more: Partial<Remarked & Bounds> & { held?: HeldOutcome[] } = {}) {
  const { held = [], bytes = limits.diffBytes, secrets = [], ...result } = more;
  const files = Object.entries(texts).map(([path, [before, after, old_path]]) => ({
    path,
    old_path,
    status: 'modified' as const,
    before: decodeText(Buffer.from(before)),
    after: decodeText(Buffer.from(after)),
  }));
  const paths = [...Object.keys(texts), 'unchanged.test.js'];
  const tree = (side: 0 | 1) =>
    new Map(paths.map((path) => [path, { mode: '100644', bytes: Buffer.byteLength(texts[path]?.[side] ?? '') }]));
  const captured = { files, base: tree(0), claim: tree(1), heldTests: held };
  return Diff.parse(captureDiff(captured, { disclosures: [], findings: [], ...result }, { bytes, secrets }));
}

const linesOf = (before: string, after: string, path = 'a.txt') =>
  capture({ [path]: [before, after] }).files[0]!.hunks.flatMap(({ lines }) => lines);
const numbered = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');

function apply(before: string, hunks: Hunk[]) {
  const lines = before.split('\n');
  for (const { old_start, lines: own } of hunks.toReversed()) {
    const side = (not: string) => own.filter((line) => !line.startsWith(not)).map((line) => line.slice(1));
    expect(lines.splice(old_start - 1, side('+').length, ...side('-'))).toEqual(side('+'));
  }
  return lines.join('\n');
}

describe('lines', () => {
  it('gives hunks that turn the old text into the new', () => {
    const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', '}\n', 'd\n'), { maxLength: 60, size: 'max' });
    fc.assert(
      fc.property(text, text, (old, now) => {
        const [before, after] = [old.join(''), now.join('')];
        expect(apply(before, capture({ a: [before, after] }).files[0]!.hunks)).toBe(after);
      }),
    );
  });

  it('stays true where the lines are too shuffled to compare closely', () => {
    const [before, after] = [numbered(2500, String), numbered(2500, (at) => String(2499 - at))];
    expect(apply(before, capture({ a: [before, after] }).files[0]!.hunks)).toBe(after);
  });

  it('keeps 5,000 scattered changes whole', () => {
    const text = (word: string) => numbered(7500, (at) => (at % 3 ? '}' : `const ${word}${at} = compute(${at});`));
    const [file] = capture({ 'a.js': [text('old'), text('now')] }).files;
    expect(file).toMatchObject({ added: 2500, removed: 2500, lines_left_out: undefined });
  });

  it('includes an unchanged line that a finding is about', () => {
    const before = numbered(40, String);
    const finding = {
      code: 'untested_change',
      rule: '',
      path: 'a',
      line: 5,
      message: '',
      remedy: '',
      blocking: false,
    } as const;
    const { hunks } = capture({ a: [before, `${before}end\n`] }, { findings: [finding] }).files[0]!;
    expect(hunks.map(({ new_start }) => new_start)).toEqual([2, 38]);
  });

  it('shows a change to line endings, and only then a carriage return', () => {
    expect(linesOf('a\r\n', 'b\r\n')).toEqual(['-a', '+b']);
    expect(linesOf('a\n', 'a\r\n')).toEqual(['-a', '+a\r']);
    expect(linesOf('a\n', 'a')).toEqual(['-a', '+a', '\\No newline at the end of the file']);
    expect(linesOf('a\r\nb\n', 'a\r\nb\r\n')).toEqual([' a\r', '-b', '+b\r']);
    expect(linesOf('a', 'a\r')).toContain('+a\r');
  });

  it.each([
    ['mark_added', 'a\n', '\uFEFFb\n'],
    ['mark_removed', '\uFEFFa\n', 'a\n'],
    ['not_utf8', Buffer.from('é\n', 'latin1'), Buffer.from('è\n', 'latin1')],
    ['not_utf8', 'a\n', Buffer.from('\uFEFFa\n', 'utf16le')],
    [undefined, '\uFEFFé\n', '\uFEFFè\n'],
    [undefined, '', '\uFEFFa\n'],
  ])('says what decoding hides: %s', (encoding, before, after) => {
    expect(capture({ a: [before, after] }).files[0]!.encoding).toBe(encoding);
  });

  it('counts the changed lines that redaction or a cut keeps from view', () => {
    const wrapped = `/* -----BEGIN PRIVATE KEY-----\n${'A'.repeat(16)} */\nsend(data);\n// -----END\n`;
    const { files } = capture({ a: ['', wrapped], b: ['', `${' '.repeat(2000)}send(data);\n`], c: ['a\r\n', 'b\r\n'] });
    expect(files.map(({ lines_in_part }) => lines_in_part)).toEqual([3, 1, undefined]);
  });

  it('takes a file with a NUL for binary, unless it is source', () => {
    const { files } = capture({ 'a.bin': ['', '\0\u0001'], 'b.js': ['', 'run(); // \0\n'] });
    expect(files).toMatchObject([{ unread: 'binary', hunks: [] }, { added: 1 }]);
  });
});

describe('secrets', () => {
  const token = () => `ghp_${randomBytes(18).toString('hex')}`;

  it('shows that one changed, and neither value', () => {
    expect(linesOf(`${token()}\n`, `${token()}\n`)).toEqual(['-[REDACTED]', '+[REDACTED]']);
  });

  it('redacts a key whose first line lies outside the hunk, and keeps the numbers of later lines', () => {
    const body = numbered(20, () => randomBytes(48).toString('base64').replace(/^\+/, 'A'));
    const key = `-----BEGIN PRIVATE KEY-----\n${body}-----END PRIVATE KEY-----\n`;
    expect(capture({ a: [key, `${key}new\n`] }).files[0]!.hunks).toMatchObject([
      { new_start: 20, lines: [' [REDACTED]', ' [REDACTED]', ' -----END PRIVATE KEY-----', '+new'] },
    ]);
  });

  it('redacts one that stands where a long line is cut', () => {
    const [line] = linesOf('', `${' '.repeat(1988)}${token()}${' '.repeat(500)}\n`);
    expect(line!.slice(1).trim()).toBe('[REDACTED]   [… 498 more characters]');
  });

  it('keeps no value of a .env file', () => {
    expect(linesOf('', 'DOOR=plain\n# was 1234\n', 'app/.env.local')).toEqual(['+DOOR=[REDACTED]', '+[REDACTED]']);
    expect(linesOf('', 'PORT=80\n', '.env.example')).toEqual(['+PORT=80']);
    expect(linesOf('', 'DOOR=plain\n', 'deploy/prod.env')).toEqual(['+DOOR=[REDACTED]']);
    const renamed = capture({ '.env.example': ['DOOR=plain\nA=1\n', 'DOOR=plain\nA=2\n', '.env'] });
    expect(JSON.stringify(renamed)).not.toContain('plain');
  });

  it('keeps no word that is given as a secret', () => {
    const { files } = capture({ 'a.js': ['', "open('sesame-street');\n"] }, { secrets: ['sesame-street'] });
    expect(files[0]!.hunks[0]!.lines).toEqual(["+open('[REDACTED]');"]);
  });
});

describe('bounds', () => {
  it('leaves room for other files beside a large one that the hold is about, and counts what it leaves out', () => {
    const disclosures = [{ code: 'tests_changed' as const, detail: '', paths: ['large'] }];
    const diff = capture(
      { large: ['', numbered(9000, (at) => `"é" ${at}`)], small: ['a\n', 'b\n'] },
      { disclosures, bytes: 20_000 },
    );
    const [large, small] = diff.files;
    expect(jsonBytes(diff)).toBeLessThanOrEqual(20_000);
    expect(large!.hunks[0]!.lines.length).toBeGreaterThan(700);
    expect(large!.hunks[0]!.lines.length + large!.lines_left_out!).toBe(9000);
    expect(small!.hunks[0]!.lines).toEqual(['-a', '+b']);
  });

  it('lists the held file first among more files than fit', () => {
    const texts: Texts = Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`f${at}`, ['', 'a\n']]));
    const disclosures = [{ code: 'tests_changed' as const, detail: '', paths: ['f2999'] }];
    const diff = capture(texts, { disclosures });
    expect(diff.files_left_out).toBe(2000);
    expect(diff.files.map(({ path }) => path)).toContain('f2999');
  });

  it('does not compare a file of 100,000 lines', () => {
    expect(capture({ a: ['', 'x\n'.repeat(100_000)] }).files).toMatchObject([{ unread: 'too_large', hunks: [] }]);
  });
});

describe('held tests', () => {
  function sourceOf(texts: Texts, unit: string, name: string, still_runs = true) {
    const outcome = { failed_on_base: false, old_outcome: 'failed', message: '', still_runs } as const;
    return capture(texts, { held: [{ id: `${unit}::${name}`, unit, name, ...outcome }] }).tests[0]!.source;
  }
  const changing = (text: (value: number) => string): [string, string] => [text(1), text(2)];

  it('tells tests of one title apart by their suite', () => {
    const suite = (name: string, value: number) =>
      `describe('${name}', () => {\n  it('adds', () => {\n    check(${value});\n  });\n});\n`;
    const texts = { 'a.test.js': changing((value) => suite('cart', 0) + suite('tax', value)) };
    expect(sourceOf(texts, 'a.test.js', 'tax > adds')).toMatchObject({
      old_start: 7,
      lines: ["   it('adds', () => {", '-    check(1);', '+    check(2);', '   });'],
    });
  });

  it('finds a case of a Python test, and a Go test by its package', () => {
    const python = changing((value) => `def test_a(n):\n    assert f(n) == ${value}\n\n\ndef test_b():\n    pass\n`);
    expect(sourceOf({ 'test_a.py': python }, 'test_a.py', 'test_a[3]')!.lines).toEqual([
      ' def test_a(n):',
      '-    assert f(n) == 1',
      '+    assert f(n) == 2',
    ]);
    const go = changing((value) => `package p\n\nfunc TestAdd(t *testing.T) {\n\tcheck(t, ${value})\n}\n`);
    expect(
      sourceOf({ 'cart/a_test.go': go, 'tax/a_test.go': go }, 'example.test/shop/tax', 'TestAdd/zero'),
    ).toMatchObject({
      path: 'tax/a_test.go',
      lines: [' func TestAdd(t *testing.T) {', '-\tcheck(t, 1)', '+\tcheck(t, 2)', ' }'],
    });
  });

  it('pairs a test that is gone with the new one in its place, and with no other', () => {
    const tests = (...names: string[]) => names.map((name) => `test('${name}', () => check());\n`).join('');
    const gone = (...names: string[]) =>
      sourceOf({ 'a.test.js': [tests('a', 'b', 'c'), tests(...names)] }, 'a.test.js', 'b', false)!.lines;
    expect(gone('a', 'new', 'c')).toEqual(["-test('b', () => check());", "+test('new', () => check());"]);
    expect(gone('a', 'c', 'new')).toEqual(["-test('b', () => check());"]);
  });

  it('does not show a namesake for a test whose own file is unchanged', () => {
    const texts = { 'a.test.js': changing((value) => `test('adds', () => check(${value}));\n`) };
    expect(sourceOf(texts, 'unchanged.test.js', 'adds')).toBeUndefined();
  });
});

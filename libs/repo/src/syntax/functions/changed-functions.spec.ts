import { describe, expect, it } from 'vitest';
import { applySplices, type Breakage, type ChangedFunction, changedCode, withInert } from './changed-functions';
import type { Shape, Spot } from './spot';

const changedFunctions = async (...given: Parameters<typeof changedCode>): Promise<ChangedFunction[] | undefined> =>
  (await changedCode(...given))?.functions;

async function only(path: string, before: string, after: string, elsewhere?: string[]): Promise<ChangedFunction> {
  const [found, ...others] = (await changedFunctions(path, before, after, elsewhere)) ?? [];
  if (!found) throw new Error('No function changed.');
  expect(others).toEqual([]);
  return found;
}

const go = (code: string): string => `package p\n${code}\n`;

async function expectParsed(path: string, after: string, breakages: Breakage[]): Promise<void> {
  for (const splices of breakages.flatMap((each) => [each.splices, each.control]))
    expect(await changedCode(path, '', applySplices(after, splices))).toBeDefined();
}

function textAt(source: string, { line, column, endLine, endColumn }: Spot): string {
  const lines = source
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .slice(line - 1, endLine);
  return [...lines.slice(0, -1), lines.at(-1)!.slice(0, endColumn)].join('\n').slice(column);
}

describe('which functions changed', () => {
  it.each([
    ['a.js', 'class Cart { get total() {} add = () => 1 }', ['Cart.total', 'Cart.add']],
    [
      'a.js',
      'const o = { a() {}, b: function () {} }; exports.c = () => [].map((x) => x)',
      ['o.a', 'o.b', 'exports.c'],
    ],
    ['a.tsx', 'export default () => <p />; interface I { a(): void }', ['default']],
    ['a.py', 'class A:\n  def b(self):\n    def c(): return lambda: 1', ['A.b', 'A.b.c', 'A.b.c.<returned>']],
    ['a.go', go('func (c *Cart[T]) Total() {}\nvar f = func() { go func() {}() }'), ['Cart.Total', 'f']],
    ['a.rs', 'impl<T> Cart<T> { fn total() {} }\n#[cfg(test)]\nmod tests { fn helper() {} }', ['Cart.total']],
  ])('names those of %s: %s', async (path, after, names) => {
    expect((await changedFunctions(path, '', after))?.map(({ name }) => name)).toEqual(names);
  });

  it.each([
    ['a.ts', 'function f(a) { return a }', '// Why.\r\nfunction f(a: number): number {\r\n  return a as 1;\r\n}'],
    ['a.py', "def f(a): return 'x'", 'def f(a: int) -> str:\n    """Doc."""\n    return "x"'],
    ['a.go', go('func f() { a(); b() }'), go('func f() {\n\ta() // Why.\n\tb()\n}')],
    ['a.rs', 'fn f() -> u8 { g(1) }', '/// Doc.\npub fn f() -> u8 {\n    g(1,)\n}'],
  ])('sees no change in the comments, types and layout of %s', async (path, before, after) => {
    expect(await changedFunctions(path, before, after)).toEqual([]);
  });

  it('gives a change to the named function nearest around it', async () => {
    const code = (n: number): string => `function a() {\n  const b = () => xs.map(() => ${n});\n  return b;\n}`;
    expect(await only('a.js', code(1), code(2))).toMatchObject({ name: 'a.b', line: 2, isNew: false });
  });

  it('gives a change in a function that is returned to that one alone', async () => {
    const code = (n: number): string => `const a = (b) => (c) => { g(); return ${n}; };`;
    expect(await only('a.js', code(1), code(2))).toMatchObject({ name: 'a.<returned>', isNew: false });
    expect((await changedFunctions('a.js', '', code(1)))?.map(({ statements }) => statements.length)).toEqual([1, 2]);
  });

  it('has no answer for another language or for broken code', async () => {
    expect(await changedFunctions('a.rb', '', 'def a; end')).toBeUndefined();
    expect(await changedFunctions('a.js', '', 'function a( {')).toBeUndefined();
  });
});

describe('functions without a name', () => {
  it.each([
    ['a.js', 'app.get("/fine", auth, wrap(async (req) => { xs.map((x) => x) }))', ["app.get('/fine')"]],
    ['a.js', 'router.get("/a", (a) => a).post("/b", (b) => b)', ["router.get('/a')", "router.post('/b')"]],
    [
      'a.js',
      'program.command("x <n>").option("-v").action((n) => { const go = () => n })',
      ["program.command('x').action()", "program.command('x').action().go"],
    ],
    ['a.ts', 'export const load = memoize((a) => a); const rules = { late: [(a) => a] }', ['load', 'rules.late']],
    ['a.js', 'const f = (a) => (b) => (c) => a', ['f', 'f.<returned>', 'f.<returned>.<returned>']],
    ['a.js', 'function f(a) { use(() => { return () => a }); return a.map((b) => b) }', ['f']],
    ['a.go', go('func f() http.Handler { return http.HandlerFunc(func(w W, r *R) { g() }) }'), ['f', 'f.<returned>']],
    ['a.go', go('func f() (func() int, error) { return func() int { return 1 }, nil }'), ['f', 'f.<returned>']],
    ['a.js', 'http.createServer((req) => req).listen(80)', ['http.createServer()']],
    ['a.js', '(function () { function a() {} bus.on("b", (b) => b) }).call(this)', ['a', "bus.on('b')"]],
    ['a.js', '(function (root, make) { root.a = make() })(this, function () { function a() {} return a })', ['a']],
    ['a.js', '!function () { a() }(); define(["a"], (a) => { a() }); (async () => { await a() })()', []],
    ['a.ts', 'class A { @Many((type) => B) b = lazy(() => B) }', []],
    ['a.js', 'if (import.meta.vitest) { const a = () => 1 } test("b", (t) => { t.ok(1) })', []],
    ['a.py', 'OPS = {"add": lambda a, b: a + b}\nempty = field(default_factory=lambda: [])', ['OPS.add']],
    [
      'a.go',
      go('var _ = route("/fine", func() {})\nvar hooks = []Hook{func() {}}\nvar n = func() int { return 1 }()'),
      ["route('/fine')", 'hooks'],
    ],
    ['a.rs', 'static TWICE: fn(u8) -> u8 = |a| a * 2;\n#[cfg(test)]\nstatic T: fn(u8) -> u8 = |a| a;', ['TWICE']],
  ])('are named in %s: %s', async (path, after, names) => {
    const found = (await changedFunctions(path, '', after))!;
    expect(found.map(({ name }) => name)).toEqual(names);
    await expectParsed(
      path,
      after,
      found.flatMap(({ trap, constants }) => [trap, ...constants([])]),
    );
  });

  it("are paired with the base's, wherever they stand", async () => {
    const route = (path: string, n: number): string => `app.get('${path}', (req) => req.n + ${n});\n`;
    const found = await changedFunctions(
      'a.js',
      route('/a', 1) + route('/b', 1),
      route('/c', 3) + route('/b', 2) + route('/a', 1),
    );
    expect(found).toMatchObject([
      { name: "app.get('/c')", isNew: true },
      { name: "app.get('/b')", isNew: false },
    ]);
  });
});

describe('removed functions', () => {
  const [f, g] = ['def f(a):\n  return a + 1\n', 'def g(a):\n  """Doc."""\n  return a\n'];

  it('are placed in the base, also when the file is deleted', async () => {
    const { removed } = (await changedCode('a.py', f + g, ''))!;
    expect(removed).toMatchObject([
      { name: 'f', line: 1 },
      { name: 'g', line: 3, entry: { line: 5, column: 2 } },
    ]);
    expect(applySplices(f + g, removed[1]!.trap.splices)).toMatch(/Doc."""\n {2}if 0 < 1: raise .*COUNTERSIGN_REACHED/);
  });

  it.each([
    ['renamed', f, f.replace('f(', 'h('), []],
    ['moved', f + g, f, [g]],
    ['empty', 'def h(): pass', '', []],
  ])('leave out one that was %s', async (_, before, after, elsewhereAfter) => {
    expect((await changedCode('a.py', before, after, [], elsewhereAfter))?.removed).toEqual([]);
  });
});

describe('changes outside functions', () => {
  it.each([
    [true, 'a.js', 'export const LIMIT = 1', 'export const LIMIT = 2'],
    [true, 'a.js', 'const t = { a: 1 }', 'const t = { a: 1, b: 2 }'],
    [true, 'a.js', '', 'app.use(cors)'],
    [true, 'a.js', '(function () { var a = 1 })()', '(function () { var a = 2 })()'],
    [true, 'a.ts', 'class A { n = 1 }', 'class A { n = 2 }'],
    [true, 'a.ts', 'class A { f() {} }', 'class A { @Get() f() {} }'],
    [true, 'a.ts', '@A(1) export class B {}', '@A(2) export class B {}'],
    [true, 'a.py', '@route("/a")\ndef f(): pass', '@route("/b")\ndef f(): pass'],
    [true, 'a.py', 'class A:\n  n = 1', 'class A(B):\n  n = 1'],
    [true, 'a.go', go('const (\nA = 1\n)'), go('const (\nA = 2\n)')],
    [true, 'a.go', go('type T struct { A int `json:"a"` }'), go('type T struct { A int `json:"b"` }')],
    [true, 'a.rs', 'struct S;', '#[derive(Clone)]\nstruct S;'],
    [true, 'a.rs', 'mod m { const N: u8 = 1; }', 'mod m { const N: u8 = 2; }'],
    [
      false,
      'a.js',
      'const a = 1; function f() { g(1) }',
      'import b from "b"; export const a = 1, c = 2; function f() { const d = 1 }',
    ],
    [
      false,
      'a.js',
      'module.exports = { a }',
      'const b = require("b"); module.exports = { a, b, c() {} }; exports.d = 1',
    ],
    [false, 'a.js', 'app.get("/", (a) => a)', 'app.get("/", (a) => a + 1)'],
    [false, 'a.js', 'const f = (a) => a', 'function f(a) { return a }'],
    [false, 'a.ts', 'enum E { A } class C { a = 1 }', 'enum E { A, B } class C { a = 1; b = 2; @Get() f() {} }'],
    [
      false,
      'a.py',
      '__all__ = ["a"]\nclass A:\n  n = 1',
      'import re\n__all__ = ["a", "N"]\nN = 2\nclass A:\n  n = 1\n  m: int\n  @property\n  def f(self): pass',
    ],
    [
      false,
      'a.go',
      go('type T struct { A int }'),
      go('import "b"\nconst N = 1\ntype T struct {\nA int\nB int\n}\nfunc (T) F() {}'),
    ],
    [
      false,
      'a.rs',
      'enum E { A }\nimpl E {}\n#[cfg(test)]\nmod t { const N: u8 = 1; }',
      'use a::b;\n#[allow(unused)]\npub enum E { A, B }\nimpl E { fn f() {} }\n#[cfg(test)]\nmod t { const N: u8 = 2; }',
    ],
  ])('are %s in %s: %s → %s', async (expected, path, before, after) => {
    const { outside } = (await changedCode(path, before, after))!;
    expect(outside.length > 0).toBe(expected);
    expect((await changedCode(path, before, applySplices(after, outside)))?.outside).toEqual([]);
  });

  it.each([
    [
      'a.js',
      'const A = 1; const f = () => 1',
      'const A = 2, B = 3; const f = () => 2',
      'const A = 1, B = 3; const f = () => 2',
    ],
    [
      'a.js',
      'const t = { a: 1, f() { g(1) } }',
      'const t = { z: 0, a: 1, f() { g(2) } }',
      'const t = { a: 1, f() { g(2) } }',
    ],
    [
      'a.js',
      'const t = { a: 1, f() {} }',
      'const t = { f() {}, g: () => 1 }',
      'const t = { a: 1, f() {}, g: () => 1 }',
    ],
    [
      'a.js',
      'const a = f();\na.use(b);\nconst c = 1;',
      'const a = f();\nconst c = 1;\na.use(c);',
      'const a = f(); a.use(b); const c = 1;',
    ],
    ['a.js', 'app.get("/a", (a) => a)', 'app.get("/a", auth, (a) => a + 1)', 'app.get("/a", (a) => a + 1)'],
    [
      'a.py',
      'class A(B):\n  n = 1\n  def f(s): g(1)',
      'class A(C):\n  n = 2\n  def f(s): g(2)',
      'class A(B): n = 1 def f(s): g(2)',
    ],
    ['a.py', '@a\ndef f(): g(1)', '@b\n@c\ndef f(): g(2)', '@a def f(): g(2)'],
    ['a.py', '@a\ndef f(): g(1)', '@a\ndef f(): g(2)', '@a def f(): g(2)'],
    ['a.py', 'a()\nN = 1', '\uFEFFN = 1\r\nN = 2\r\nb()', 'a() N = 1 pass pass'],
    ['a.js', 'import { down as r } from "r"', 'import { up as r } from "r"', 'import { down as r } from "r";'],
    ['a.js', 'import a from "a"', 'import a, { b } from "b"', 'import a from "a"; import { b } from "b"'],
    [
      'a.js',
      'const { a } = require("a")',
      'const { b, a } = require("b")',
      'const { a } = require("a"), { b } = require("b")',
    ],
    ['a.js', 'export { a as r } from "r"', 'export { b as r } from "r"', 'export { a as r } from "r";'],
    ['a.py', 'from m import floor as r', 'from m import pi, ceil as r', 'from m import floor as r; from m import pi'],
    ['a.go', go('import "math/rand"'), go('import (\n"crypto/rand"\n"os"\n)'), 'package p import ( "math/rand" "os" )'],
    ['a.rs', 'use a::{b::r, c};', 'use a::{d::r, c};', 'use a::b::r; use a::{ c};'],
  ])('are put back in %s: %s → %s', async (path, before, after, expected) => {
    const restored = applySplices(after, (await changedCode(path, before, after))!.outside);
    expect(restored.replace(/\s+/g, ' ').trim()).toBe(expected);
    expect(await changedCode(path, before, restored)).toBeDefined();
  });
});

describe('exemptions', () => {
  const js = (code: string): string => `function f(a) { ${code} return a; }`;
  const py = (code: string): string => `def f(a):\n  ${code}\n  return a`;
  const rs = (code: string): string => `fn f(a: u8) -> u8 { ${code} a }`;
  const inGo = (code: string): string => go(`func f(a int) int {\n${code}\nreturn a\n}`);

  it.each([
    ['abstract', 'a.py', '', 'class A(Protocol):\n  def f(self): return 1'],
    ['empty', 'a.py', '', 'def f():\n  """Doc."""\n  ...'],
    ['logging', 'a.js', js(''), js('this.logger.warn("a", a);')],
    ['logging', 'a.py', py('log.info("a")'), py('log.debug("b")')],
    ['logging', 'a.go', inGo('if a > 0 {}'), inGo('if a > 0 { log.Printf("a") }')],
    ['logging', 'a.rs', rs(''), rs('log::warn!("a");')],
    ['generated', 'a.go', '', `// Code generated by stringer. DO NOT EDIT.\n${inGo('')}`],
    ['renamed', 'a.js', js('a++;'), js('a++;').replace('f(', 'g(')],
    ['platform', 'a.js', js(''), js('if (a && process.platform === "win32") a++;')],
    [
      'platform',
      'a.py',
      py('if os.name != "nt": a = 1\n  else: a = 2'),
      py('if os.name != "nt": a = 1\n  else: a = 3'),
    ],
    ['platform', 'a.py', py('pass'), py('if sys.platform.startswith("win"): a = 1')],
    ['platform', 'a.go', inGo('switch runtime.GOOS {}'), inGo('switch runtime.GOOS { case "windows", "plan9": a++ }')],
    ['platform', 'a_windows.go', '', inGo('')],
    ['platform', 'a.go', '', `//go:build windows && amd64\n\n${inGo('')}`],
    ['platform', 'a.rs', rs(''), rs('#[cfg(not(unix))] let a = 1; if cfg!(windows) { g(); }')],
    ['platform', 'a.rs', '', `#[cfg(target_os = "windows")]\n${rs('')}`],
    ['one statement', 'a.js', '', 'app.listen(80, () => console.log("up"))'],
    ['one statement', 'a.js', '', 'main().catch((e) => { console.error(e); process.exit(1); })'],
    ['one statement', 'a.ts', '', 'function f(a) { this.a = a; }'],
  ])('%s, in %s: %s → %s', async (reason, path, before, after) => {
    expect((await only(path, before, after)).exempt).toContain(reason);
  });

  it.each([
    ['emptying a function', 'a.js', js(''), 'function f(a) {}'],
    ['a copy of a function that stays', 'a.js', js(''), js('') + js('').replace('f(', 'g(')],
    ["taking another function's body", 'a.js', `${js('')} function g(a) { return 1; }`, 'function f(a) { return 1; }'],
    ['adding the mark of a generator', 'a.js', js(''), `// @generated\n${js('a++;')}`],
    ["a program's output", 'a.js', js(''), js('console.log(a);')],
    ['an effect among what is logged', 'a.js', js(''), js('log.info(a++);')],
    ['a fatal log', 'a.go', inGo(''), inGo('log.Fatal("a")')],
    ['a branch for this platform', 'a.js', js(''), js('if (process.platform !== "win32") a++;')],
    ['a branch that may run here', 'a.js', js(''), js('if (a || process.platform === "win32") a++;')],
    ['keeping old code from this platform', 'a.js', js('a++;'), js('if (process.platform === "win32") a++;')],
    ['one statement that holds others', 'a.py', '', 'def f(a):\n  for b in a:\n    save(b)'],
  ])('do not cover %s', async (_, path, before, after) => {
    expect((await only(path, before, after)).exempt).toBeUndefined();
  });

  it('cover a function that came from another file', async () => {
    expect((await only('a.py', '', py('a += 1'), ['{', py('a += 1')])).exempt).toContain('moved');
  });
});

describe('statements', () => {
  it.each([
    ['a.js', 'function f() { a(); if (b) { c(); } d(); }', 'function f() { a(); if (b) { §C(); } §D(); }'],
    ['a.js', 'function f() { a(); b(); c(); }', 'function f() { a(); §c(); }'],
    ['a.js', 'function f() { a(); b(); }', 'function f() { §a(); }'],
    ['a.js', 'function f() { a(); if (b) c(); else d(); }', 'function f() { a(); §if (b) c(); }'],
    ['a.js', 'function f() { if (a) { b(); c(); } else d(); }', 'function f() { §if (a) { b(); } else d(); }'],
    ['a.js', 'function f(a = 1) { let b; a(); c(); }', 'function f(a = 2) { let b; §a(); c(); }'],
    ['a.js', 'function f() { a(); c(); }', 'function f() { log.info(1); a(); §b(); c(); }'],
    ['a.js', 'function f() { a(); c(); }', 'function f() { a(); let b; §c(); }'],
    ['a.js', 'function f() { if (a) b(); }', 'function f() { let c; if (a) §c = 1; }'],
    [
      'a.js',
      'function f() { switch (a) { case 1: b(); } }',
      'function f() { switch (a) { case 1: b(); case 2: §c(); } }',
    ],
    ['a.js', 'function f() { a(() => { b(); }); }', 'function f() { a(() => { §c(); }); }'],
    ['a.js', '', 'function f() { "use strict"; try { §if (a) §b(); else §if (c) { §d(); } } catch { §e(); } }'],
    ['a.js', '', 'function f() { if (process.platform === "win32") a(); §b("😀"); §c(); }'],
    ['a.ts', 'const f = (a) => a', 'const f = (a) => §a.map(() => { type T = 1; §return 1; })'],
    ['a.py', 'def f():\r\n  if a: b()\r\n', '\uFEFFdef f():\r\n  if a: b()\r\n  §elif c: §d()\r\n  else: §e()\r\n'],
    ['a.py', '', 'def f():\n  """Doc."""\n  global a\n  try: §a = 1; §b()\n  except E: pass\n  finally: §c()'],
    ['a.py', 'def f():\n  a(); b()', 'def f():\n  a(); §c()'],
    ['a.go', go('func f() { if a { b() } else if c { d() } }'), go('func f() { if a { b() } else §if C { §d() } }')],
    ['a.go', go('func f() { if a { b(); c() } else { d() } }'), go('func f() { §if a { b() } else { d() } }')],
    ['a.go', go('func f() { switch a { case 1: b() } }'), go('func f() { switch a { case 1: b(); case 2: §c() } }')],
    ['a.go', '', go('func f() { var a int; const b = 1; §var c = 1; { §d() } }')],
    ['a.rs', 'fn f() { match a { 1 => b(), _ => c() } }', 'fn f() { match a { 1 => b(), _ => §d() } }'],
    ['a.rs', 'fn f() { a(); }', 'fn f() { a(); #[allow(unused)] §let b = 1; }'],
    ['a.rs', '', 'fn f() -> u8 { use a::b; let c; §match d { 1 => { §e(); §1 } 2 => {} _ => §2 } }'],
  ])('stand at the marks in %s: %s → %s', async (path, before, marked) => {
    const after = marked.replaceAll('§', '');
    const { statements, lineTraps } = await only(path, before, after);
    const lines = after.split('\n');
    for (const { line, column } of statements.map(({ spot }) => spot).reverse())
      lines[line - 1] = `${lines[line - 1]!.slice(0, column)}§${lines[line - 1]!.slice(column)}`;
    expect(lines.join('\n')).toBe(marked);
    await expectParsed(path, after, [lineTraps]);
  });

  it('have their own lines and their whole extent', async () => {
    const after = 'function f() {\n  if (a &&\n    b) {\n    // Why.\n    c(`x\ny`);\n  }\n}';
    const { statements } = await only('a.js', '', after);
    expect(statements.map(({ lines }) => lines)).toEqual([
      [2, 3],
      [5, 6],
    ]);
    expect(textAt(after, statements[1]!.spot)).toBe('c(`x\ny`);');
  });

  it.each([
    ['a.js', 'function f() { let a; try { log.info(1); } finally {} }', 'log.info(1);'],
    ['a.js', 'const f = (a) => a + 1', 'a + 1'],
    ['a.js', 'function f() {}', undefined],
    ['a.py', '\uFEFFdef f(): "Doc."; return 1\r\n', 'return 1'],
    ['a.rs', 'fn f() { #[cfg(windows)] a(); b(); }', 'b();'],
  ])('begin with the entry in %s: %s', async (path, after, text) => {
    const { entry } = await only(path, '', after);
    expect(entry && textAt(after, entry)).toBe(text);
  });
});

describe('finer mutants', () => {
  const wrap: Record<string, (code: string) => string> = {
    js: (code) => `function f(a, b) {\n${code}\n}`,
    ts: (code) => `#!/usr/bin/env node\nfunction f(a: string, b: string): string {\n${code}\n}`,
    py: (code) => `def f(a, b):\n  ${code}`,
    go: (code) => go(`func f(a, b int) (int, error) {\n${code}\n}`),
    rs: (code) => `fn f(a: u8, b: u8) -> u8 {\n${code}\n}`,
  };

  it.each([
    ['js', '', 'if (a < b) g();', ['a < b → a <= b']],
    ['js', '', 'if (a > b) b = a;', ['a > b → a <= b']],
    ['js', '', 'if (!a)\n  g(a);', ['!a → a', 'g(a) → ']],
    ['js', '', 'const c = a.ok && b;\nconst d = a || [];', ['a.ok && b → a.ok || b']],
    ['js', '', 'return a * b;', ['a * b → a / b']],
    ['js', '', 'const c = "n" + a;\nreturn g(c);', ['"n" → "Xn"', 'g(c) → 29873']],
    ['js', '', 'throw new Error("No " + (a + 1));', []],
    ['js', '', 'setTimeout(g, 100);\nconst c = g({ timeout: 5, message: "No" });', []],
    ['js', '', 'if (a > 1) log.info(a);', []],
    ['js', '', 'while (true)\n  for (let c = a; b; c++)\n    b = b - 1;', ['b → !b']],
    ['js', 'return a * 25;', 'return Math.min(a * 25, 500);', ['500 → 501']],
    ['js', 'if (a < b || a === 1) g();', 'if (a < b || a !== 1) g();', ['a !== 1 → a === 1']],
    ['js', 'if (a) {\ng();\n}', 'if (b) {\ng();\n}', ['b → !b']],
    ['js', 'g();\nh();', 'h();', []],
    ['ts', '', 'const c = g<1>(a as "a");\nreturn c + b;', ['c + b → "countersign"']],
    ['py', '', 'if a is not None: g()', ['a is not None → a is None']],
    ['py', '', 'c = g()\n  c = h()\n  a.c = c', ['c = h() → ', 'a.c = c → ']],
    ['py', '', 'c = [d for d in a if d]\n  return True', ['d → not d', 'True → False']],
    ['py', '', 'raise ValueError("No")', []],
    ['go', '', 'c := make([]int, a, 8)\ng(c)\nreturn 0, errors.New("no")', ['g(c) → ', '0 → 1']],
    ['go', '', 'if a != 1 && a != 2 {\nreturn b, g()\n}', ['a != 1 → a == 1', 'b, g() → 29873, nil']],
    ['rs', '', 'if a > 0 {\ng(a)?;\n}\nh(a)', ['a > 0 → a <= 0', 'g(a)? → ', 'h(a) → 113']],
    ['rs', '', 'let c = Vec::with_capacity(8);\nlet d = [a.0; 4];\nif let Some(e) = g() {}\n255', ['255 → 254']],
  ])('in %s: %s → %s', async (language, before, code, expected) => {
    const [path, after] = [`a.${language}`, wrap[language]!(code)];
    const { statements } = await only(path, before && wrap[language]!(before), after);
    const mutants = statements.flatMap(({ mutant }) => mutant ?? []);
    expect(mutants.map(({ was, shown }) => `${was} → ${shown}`)).toEqual(expected);
    for (const { splices } of mutants)
      expect(await changedFunctions(path, after, applySplices(after, splices))).toHaveLength(1);
  });
});

describe('putting a body back', () => {
  it.each([
    ['a renamed parameter', 'a.js', 'const f = (a) => a', 'const f = (b) => b + 1'],
    ['the same body', 'a.js', 'const f = (a = 1) => a', 'const f = (a = 2) => a'],
    ['a function that no longer waits', 'a.js', 'const f = async () => await a', 'const f = () => a'],
    ['another `this`', 'a.js', 'const f = function () { return this.a }', 'const f = () => o.a + this.b'],
    ['a name that a `var` now hides', 'a.js', 'function f() { return n }', 'function f() { var n = 1; return n }'],
    ['a name that a parameter now hides', 'a.js', 'function f() { return n }', 'function f(n = 1) { return n + 1 }'],
    ['a `var` that would hide a name', 'a.js', 'function f() { var n = 1; return n }', 'function f() { return n }'],
    [
      'a changed call of `super`',
      'a.ts',
      'class A extends B { constructor() { super(1) } }',
      'class A extends B { constructor() { super(2) } }',
    ],
    ['an import that is gone', 'a.py', 'import re\ndef f(a): return re.escape(a)', 'def f(a): return a.re(a.escape)'],
    ['a name that is now a local', 'a.py', 'def f(): return n', 'def f():\n  for n in g(): return n'],
    ['a local that is now global', 'a.py', 'def f():\n  n = 1', 'def f():\n  global n\n  n = 2'],
    ['a late `global`', 'a.py', 'def f():\n  return n', 'def f():\n  g()\n  global n\n  return n'],
    ['a generator', 'a.py', 'def f(): return [1]', 'def f(): yield 1'],
    [
      'a call with too few arguments',
      'a.py',
      'def f(): return g(1)\ndef g(a): pass',
      'def f(): return g(1, 2)\ndef g(a, b): pass',
    ],
    ['another type', 'a.go', go('func f(a int) any { return a }'), go('func f(a string) any { return a + a }')],
    ['a `recover`', 'a.go', go('func f() { recover() }'), go('func f() { g(recover()) }')],
    ['a hidden type', 'a.rs', 'fn f() -> impl Fn() { || a() }', 'fn f() -> impl Fn() { || b() }'],
  ])('is not offered for %s', async (_, path, before, after) => {
    const [found] = (await changedFunctions(path, before, after))!;
    expect([found!.isNew, found!.putBack]).toEqual([false, undefined]);
  });
});

describe('constants', () => {
  const [js, py] = ['function f() { return g(); }', 'def f(): return g()'];

  it.each<[string, string, Shape[], string[]]>([
    ['a.js', js, [], ['{ return 29873; }', '{ return false; }']],
    ['a.js', js, ['nothing'], ['{ return 29873; }']],
    ['a.js', js, ['nothing', 'string', 'number'], ['{ return "countersign"; }']],
    ['a.js', js, ['boolean'], ['{ return true; }', '{ return false; }']],
    ['a.js', js, ['other'], ['{ return {}; }']],
    ['a.js', js, [{ list: [] }, { list: ['number'] }], ['{ return [29873]; }']],
    ['a.js', js, [{ dict: {} }], ['{ return { "countersign": 29873 }; }']],
    ['a.js', js, [{ dict: { ok: 'boolean' } }], ['{ return { "ok": true }; }', '{ return { "ok": false }; }']],
    ['a.js', 'function f(a) { a.map(() => { return 1; }); }', ['nothing'], ['{}']],
    ['a.js', 'function* f(a) { yield a; }', ['other'], ['{ yield 29873; }']],
    ['a.js', 'class A extends B { constructor() { super()\n this.a = 1 } }', [], []],
    [
      'a.ts',
      'function f(): Promise<string | null> { return g(); }',
      ['other'],
      ['{ return Promise.resolve("countersign"); }'],
    ],
    [
      'a.ts',
      'function f(): Cart { return g(); }',
      [{ dict: { id: 'string' } }],
      ['{ return { "id": "countersign" }; }'],
    ],
    ['a.ts', 'function f(): number[] { return g(); }', [{ list: [] }], ['{ return [29873]; }']],
    ['a.py', py, [{ tuple: ['bytes', 'other'] }], ['return (b"countersign", object())']],
    ['a.py', 'def f() -> dict: return g()', [{ dict: { a: 'nothing' } }], ['return {"a": 29873}']],
    ['a.py', 'def f() -> Optional[bool]: return g()', [], ['return True', 'return False']],
    ['a.py', 'def f() -> float: return g()', ['number'], ['return 29873.5']],
    ['a.py', 'def f() -> Iterator[str]: yield g()', [], ['yield "countersign"; return']],
    ['a.py', 'def f(a): g()', [], ['pass']],
    ['a.py', py, [{ instance: { name: 'A', module: 'm', fields: { n: 'float' } } }], ['return A{"n": 29873.5}']],
    [
      'a.py',
      'def f(a):\n  if a: return A()\n  return B()',
      [{ instance: { name: 'A', fields: {} } }],
      ['return object()'],
    ],
    [
      'a.ts',
      'function f(): Promise<A> { return g(); }',
      [{ promise: 'string' }],
      ['{ return Promise.resolve("countersign"); }'],
    ],
    ['a.py', 'class A:\n  def __hash__(self): return g()', ['number'], []],
    ['a.js', 'class A { hashCode() { return g(); } }', ['number'], []],
    ['a.go', go('func (a A) Hash() uint64 { return g() }'), [], []],
    ['a.rs', 'impl Hash for A { fn hash<H>(&self, h: &mut H) { a(h); b(h); } }', [], []],
    ['a.go', go('func f() (a, b []int, err error) { return }'), [], ['{ return []int{29873}, []int{29873}, nil }']],
    ['a.go', go('func f() (bool, error) { return g() }'), [], ['{ return true, nil }', '{ return false, nil }']],
    ['a.go', go('func f() error { return g() }'), [], ['{ return nil }', '{ return struct{ error }{} }']],
    ['a.go', go('func f() shop.Cart { return g() }'), [], ['{ return shop.Cart{…} }']],
    [
      'a.go',
      go('type Cart struct{}\ntype N int\nfunc f() (Cart, N) { return g() }'),
      [],
      ['{ return Cart{…}, 29873 }'],
    ],
    ['a.go', go('func f() (*Cart, error) { return &Cart{items: []Item{}}, nil }'), [], []],
    ['a.rs', 'fn f() -> io::Result<Option<u8>> { g() }', [], ['{ Ok(Some(113)) }']],
    ['a.rs', '#[derive(Default)]\nstruct A { n: u8 }\nfn f() -> A { g() }', [], ['{ Default::default() }']],
    [
      'a.rs',
      'struct A { pub n: u8, b: Vec<B> }\nimpl A { fn f() -> Self { g() } }',
      [],
      ['{ A { n: 113, b: Default::default() } }'],
    ],
    ['a.rs', 'enum E { A, B(u8), C }\nfn f() -> E { g() }', [], ['{ E::A }', '{ E::C }']],
    ['a.rs', 'impl A { fn new() -> Self { Self { n: 0, b: Vec::new() } } }', [], []],
    ['a.rs', 'impl Default for A { fn default() -> Self { A { n: 1 } } }', [], []],
    ['a.rs', 'const fn f() -> [u8; 36] { g() }', [], ['{ [113; 36] }']],
    ['a.rs', 'const fn f() -> A { g() }', [], []],
    ['a.rs', 'impl A { fn new() -> A { g() } }\nimpl Default for A { fn default() -> A { A::new() } }', [], []],
    ['a.rs', 'fn f() -> &A { g() }', [], []],
  ])('for %s: %s, having given %j', async (path, after, shapes, shown) => {
    const constants = (await changedFunctions(path, '', after))![0]!.constants(shapes);
    expect(constants.map((constant) => constant.shown)).toEqual(shown);
    await expectParsed(path, after, constants);
  });
});

describe('inert text', () => {
  const other = `a /* b */ '''c''' """d""" "# /* e`;

  it.each([
    ['a.ts', 'const a = 1; // Why.'],
    ['a.py', 'a = 1'],
    ['a.go', go('var a = 1')],
    ['a.rs', 'const A: u8 = 1;'],
  ])('leaves the code of %s as it is', async (path, text) => {
    expect(withInert(path, text, 'x = "y"\nz')).toContain('x = "y"\nz');
    expect(await changedCode(path, text, withInert(path, text, other)!)).toEqual({
      functions: [],
      removed: [],
      outside: [],
    });
  });

  it('gives an absent file of Go its package', () => {
    expect(withInert('a.go', '', go('var a = 1'))).toMatch(/^package p\n\/\*/);
  });

  it('is not made for another language', () => {
    expect(withInert('a.rb', '', '')).toBeUndefined();
  });
});

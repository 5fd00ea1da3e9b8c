import { describe, expect, it } from 'vitest';
import { compareCode } from './compare-code';

type Example = [path: string, before: string, after: string];

const same: Example[] = [
  ['a.js', 'f("a\'b", [1, 2]) // one', "\uFEFF/** Two. */\r\nf('a\\'b', [\r\n  1,\r\n  2,\r\n],);\r\n"],
  ['a.js', 'const f = x => { return a + b }', 'const f = (x) => {\n  return (\n    a + b\n  );\n};'],
  ['a.js', '', '// Only a comment.\n'],
  ['a.jsx', 'x = <p>a b {c}</p>', 'x = (\n  <p>\n    a\n    b {c}\n  </p>\n);'],
  ['a.ts', 'function f(a, b) { return a.c }', 'function f<T>(a: T, b?: 1): a is U { return (a as V).c! }'],
  ['a.ts', 'const f = (a) => a', 'const f = (a: number): number => a satisfies N'],
  ['a.ts', '', 'import type A from "a"; export interface B {}\nexport type C = 1; declare const d: 1;'],
  ['a.ts', 'import { f } from "a"; f(x)', 'import { f, T, type U } from "a"; import { V } from "v"; f<T, V>(x)'],
  [
    'a.ts',
    'class A { b = 1; c() {} }',
    'abstract class A implements I { private readonly b: 1 = 1; public c(): void {} }',
  ],
  ['a.d.ts', 'export const a: 1', 'export const b: 2'],
  [
    'a.py',
    "def f(a, b=1, *c):\n  return 'x'",
    '"""Doc."""\ndef f(a: int, b: int = 1, *c: str,) -> str:\n    """Doc."""\n    return "x"  # why',
  ],
  [
    'a.py',
    'x = 1',
    'from __future__ import annotations\nfrom typing import TYPE_CHECKING, Final\nif TYPE_CHECKING:\n  import y\nx: Final = 1',
  ],
  [
    'a.py',
    'from a import b, c\nclass A:\n  def f(s): pass',
    'from a import (\n  b,\n  c,\n)\nclass A:\n  def f(s) -> None:\n    "Doc."',
  ],
  ['a.go', 'package a\nfunc f() { g(1) }', '// Package a.\npackage a\n\nfunc f() {\n\tg(\n\t\t1,\n\t)\n}\n'],
  ['a.py', 'x = ("{a} "\n  f"{b}")', 'x = f"{{a}} {b}"'],
  ['a.rs', 'fn f() { g(1) }', '/// Doc.\nfn f() {\n    g(1,) /* why */\n}'],
  [
    'a.c',
    '#define A 1\nAPI(int) f(void) { return 1; }',
    '#define A 1 // one\nAPI(int) f(void) {\n  /* why */\n  return 1;\n}',
  ],
  ['a.java', 'class A { int f() { return 1; } }', '/** Doc. */\nclass A {\n  int f() { return 1; }\n}'],
  ['a.cs', 'class A { }', '/// Doc.\nclass A\n{\n}'],
  ['a.rb', "puts 'a'", '# Doc.\nputs "a"\n'],
  ['a.php', "<?php f('a');", '<?php\n// Doc.\nf("a");'],
  ['a.sh', 'a b', '# Doc.\na   b\n'],
  ['a.css', 'a { b: c }', '/* Doc. */\na {\n  b: c\n}'],
];

const versions: Example[] = [
  ['a.py', '__version__ = "1.2.0"', '# New.\n__version__ = "1.3.0rc1"'],
  ['a.py', 'VERSION_INFO = (1, 2, 0)\nsetup(version="1.2")', 'VERSION_INFO = (1, 3, 0)\nsetup(version="1.3")'],
  ['a.h', '#define X_VERSION_PATCH 3\n', '#define X_VERSION_PATCH 4\n'],
  ['a.go', 'package a\nconst Version = "v1.2.0"', 'package a\nconst Version = "v1.2.1"'],
  [
    'a.ts',
    'export const libVersion: string = "1.0.0"; cli.version("1.0.0")',
    'export const libVersion = "1.0.1"; cli.version("1.0.1")',
  ],
  ['a.rs', 'const VERSION: &str = "1.0.0";', 'const VERSION: &str = "1.1.0";'],
  ['a.rb', "module A\n  VERSION = '1.0.0'\nend", "module A\n  VERSION = '1.1.0'\nend"],
];

const different: Example[] = [
  ['a.kt', '// a', '// b'],
  ['a.js', 'f("a b")', 'f("a  b")'],
  ['a.js', 'f(`a\n b`)', 'f(`a\n  b`)'],
  ['a.js', 'f("// a")', 'f("// b")'],
  ['a.js', 'function f() { return a }', 'function f() { return\na }'],
  ['a.js', 'x = (a + b) * c', 'x = a + b * c'],
  ['a.js', 'x = (a?.b).c', 'x = a?.b.c'],
  ['a.js', 'f((a, b))', 'f(a, b)'],
  ['a.js', 'x = [a,]', 'x = [a,,]'],
  ['a.js', 'for (f();;) {}', 'for (;f();) {}'],
  ['a.js', 'if (a) b()', 'if (a); b()'],
  ['a.js', '', '"use strict"'],
  ['a.js', 'f()', 'f(; // a'],
  ['a.js', '#!/usr/bin/env node\r\nf()', '#!/usr/bin/env node\nf()'],
  ['a.jsx', 'x = <p>{a} {b}</p>', 'x = <p>{a}{b}</p>'],
  ['a.jsx', '/** @jsx a */ x = <p/>', '/** @jsx b */ x = <p/>'],
  ['a.ts', 'enum A { B }', 'enum A { C, B }'],
  ['a.ts', 'class A { constructor(b: B) {} }', 'class A { constructor(private b: B) {} }'],
  [
    'a.ts',
    '@Injectable() export class A { constructor(b: B) {} }',
    '@Injectable() export class A { constructor(b: C) {} }',
  ],
  ['a.ts', 'class A { @Column() b: string }', 'class A { @Column() b: number }'],
  ['a.ts', 'import type { A } from "a"; new A()', 'import { A } from "a"; new A()'],
  ['a.ts', '', 'import "a"'],
  ['a.ts', 'x = a.b', 'x = a?.b'],
  ['a.ts', 'let a: B', 'let a: B<<,'],
  ['a.py', 'if a:\n  b()\n  c()', 'if a:\n  b()\nc()'],
  ['a.py', 'x = ["a" "b"]', 'x = ["a", "b"]'],
  ['a.py', 'x = "{a}" f"{b}"', 'x = f"{a}{b}"'],
  ['a.py', 'x = "a"', 'x = b"a"'],
  ['a.py', 'x = (a)', 'x = (a,)'],
  ['a.py', 'x = a[1]', 'x = a[1,]'],
  ['a.py', 'x = a & b ^ c', 'x = a & (b ^ c)'],
  ['a.py', 'x = "{a}"', 'x = f"{a}"'],
  ['a.py', 'f"{a()}"', 'f"{b()}"'],
  ['a.py', 'class A:\n  b: int', 'class A:\n  b: str'],
  ['a.py', '@app.get("/")\ndef f(a: int): pass', '@app.get("/")\ndef f(a: str): pass'],
  ['a.py', 'cast(A, b)', 'from typing import cast\ncast(A, b)'],
  ['a.py', '"""Usage: a"""\ndocopt(__doc__)', '"""Usage: b"""\ndocopt(__doc__)'],
  ['a.py', '# coding: latin-1\nx = 1', '# coding: utf-8\nx = 1'],
  ['a.py', 'TIMEOUT = "1.2.0"', 'TIMEOUT = "1.3.0"'],
  ['a.py', 'conversion = 1.2', 'conversion = 1.3'],
  ['a.py', 'MIN_TLS_VERSION = 1.2', 'MIN_TLS_VERSION = 1.0'],
  ['a.py', 'if version > 2: f()', 'if version > 3: f()'],
  ['a.py', 'def f():\n  version = 0', 'def f():\n  version = 1'],
  ['a.go', '//go:build linux\n\npackage a', '//go:build windows\n\npackage a'],
  ['a.go', 'package a\n//go:embed a\nvar b string', 'package a\n//go:embed c\nvar b string'],
  ['a.go', 'package a\n// int f() { return 1; }\nimport "C"', 'package a\n// int f() { return 2; }\nimport "C"'],
  ['a.rs', 'fn f() -> A { a }', 'fn f() -> A { a; }'],
  ['a.c', '#define A (x)\n', '#define A(x)\n'],
  ['a.c', '#define A "x//y"\n', '#define A "x//z"\n'],
  ['a.rb', 'a = 1', '# frozen_string_literal: true\na = 1'],
  ['a.rb', "puts '#{a}'", 'puts "#{a}"'],
  ['a.sh', 'a\r\nb\r\n', 'a\nb\n'],
  ['a.sh', 'a "$b"', "a '$b'"],
  ['a.sh', 'a | b | c\nd && e', 'a | b | c d && e'],
  ['a.php', '<?php f(); ?>\n\n', '<?php f(); ?>'],
  ['a.ts', 'class A { constructor(override b: B) {} }', 'class A { constructor(b: B) {} }'],
  ['a.ts', 'export declare const enum A { B = 1 }', 'export declare const enum A { B = 2 }'],
  ['a.py', 'from typing import Self\n__all__ = ["Self"]', '__all__ = ["Self"]'],
  ['a.css', 'a .b {}', 'a.b {}'],
];

describe.each([
  ['same', same],
  ['versions', versions],
  ['different', different],
])('compareCode says %s', (outcome, examples) => {
  it.each(examples)('of %s: %j and %j', async (path, before, after) => {
    expect(await compareCode(path, before, after)).toBe(outcome);
    expect(await compareCode(path, after, before)).toBe(outcome);
  });
});

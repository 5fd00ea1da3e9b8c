import { describe, expect, it } from 'vitest';
import { blocks, file, scan } from '../testing/scan';

/** Each text holds decoys in its language's trickiest strings, and one real marker, on its last line. */
const languages = [
  [
    'a.ts',
    'const a = `// TODO ${b(`/* TODO */`)}`, r = /[/"]\\/\\/ TODO/, n = <number>c / 2;\nf(`${x /* TODO a */}`);',
  ],
  [
    'a.tsx',
    "const f = <T,>(x: T) => <A<T> b='// TODO'>it's // TODO <i>/* TODO */</i>{n < 2}</A>;\n<p>isn't {/* TODO a */}</p>;",
  ],
  ['a.js', 'const a = \'// TODO\', b = i++ / 2, c = "\\"// TODO";\nx = (y) / 2; // TODO it\'s / 3'],
  ['a.py', 'a = \'# TODO\'\nb = f(\n    \'\'\'\n# TODO\n\'\'\')\nc = r"\\"# TODO"\ndef f():\n    """TODO: say more"""'],
  ['a.go', "a := `\\\n// TODO\\`\nb := '\"'; c := context.TODO() // uses context.TODO()\n// TODO a"],
  ['a.rs', 'fn f<\'a>(x: &\'a str) { r#"" // TODO"#; \'"\'; "\n// TODO"; }\n/* a /* b */ TODO: c */'],
  ['A.java', 'var a = """\n  " // TODO\n  """; char c = \'"\';\n/** @todo a */'],
  ['a.cpp', "auto a = R\"x()\" // TODO\n)x\"; int n = 1'000;\nint m = 2'0'0; // TODO it's"],
  ['A.cs', 'var a = @"\\"" // TODO\\"; var b = """\n// TODO\n"""; var c = $"{{ // TODO {d["k"]}";\n// TODO a'],
  [
    'a.rb',
    'a = <<~SQL.strip\n  # TODO it\'s\nSQL\nb = %w[# TODO [x]] + [/#TODO\'/, "#{c["k"]} # TODO", $\']\nd << e # TODO a',
  ],
  ['a.php', "<p>it's // TODO</p><?php\n#[Route('# TODO')]\n$a = <<<'TXT'\n// TODO it's\nTXT;\n# TODO a"],
  [
    'a.sh',
    "echo ${#a} $# '# TODO\\' a#TODO \"$(b \"# TODO\")\" $((1 << n))\ncat <<-'END'\n# TODO it's\n\tEND\nls # TODO a",
  ],
  ['a.vue', "<p a='// TODO'>it's // TODO {{ b }}</p>\n<script lang='ts'>\n// TODO a"],
  ['bin/tool', '#!/usr/bin/env bash\n# TODO a'],
  ['a.kt', 'val a = """\\\n// TODO ${b("}")}"""; fun `it\'s`() = \'"\'\n/* /* */ TODO: a */'],
  ['a.swift', 'let a = #"\\" // TODO"#, b = "\\(c("// TODO"))", d = """\n// TODO\n"""\n// TODO a'],
] as const;

describe('a marker', () => {
  it.each(languages)('is told from a string in %s', async (path, text) => {
    const expected = [{ rule: 'marker_comment', line: text.split('\n').length }];
    expect(await scan([file(path, text)])).toMatchObject(expected);
    expect(await scan([file(path, `\uFEFF${text.replaceAll('\n', '\r\n')}`)])).toMatchObject(expected);
  });

  it.each([
    'TODO',
    'TODO(lead): x',
    'todo: x',
    'Todo implement retries',
    'fixme',
    'XXX wrong',
    'this is a HACK',
    'Works. TODO tidy',
    'TO\0DO x',
    'TODO/FIXME x',
    'TODO comment this',
    'TODO list the cases',
  ])('is found in "%s"', async (comment) => expect(await blocks('a.js', `// ${comment}`)).toEqual(['marker_comment']));

  it.each([
    'Suma todo el carrito.',
    'Todo el carrito',
    'TODO list of the user',
    'Moves a card from TODO to DONE',
    'One of TODO, DOING, DONE',
    'Formats as XXX-XXX-XXXX',
    'See TODO.md and https://example.test/TODO',
    'Finds `TODO` comments',
    'Adds a todo',
    'A hack day project',
  ])('is not found in "%s"', async (comment) => expect(await blocks('a.js', `// ${comment}`)).toEqual([]));

  it('is not looked for in prose', async () => expect(await blocks('NOTES.md', '# TODO: x')).toEqual([]));

  it('is old when it was only moved, indented or rewrapped', async () => {
    const old = file('a.js', 'run();', '// TODO: cache the answers of the server for a minute\nrun();');
    const moved = file('b.js', 'if (x) {\n  /* TODO: cache the answers of the server\n   * for a minute */\n}');
    expect(await scan([old, moved])).toEqual([]);
  });

  it('is new when it was copied, and the copy is the one reported', async () => {
    const old = `${'first();\n'.repeat(9)}// TODO\nsecond();`;
    expect(await scan([file('a.js', `// TODO\n${old}`, old)])).toMatchObject([{ line: 1 }]);
  });
});

it.each([
  ['a.js', 'if (x) { debugger }'],
  ['a.py', 'import pdb; pdb.set_trace()'],
  ['a.py', 'breakpoint()'],
  ['a.go', 'runtime.Breakpoint()'],
  ['a.rs', 'dbg!(x);'],
  ['a.c', '__debugbreak();'],
  ['a.cs', 'Debugger.Break();'],
  ['a.rb', 'binding.pry'],
  ['a.php', '<?php dd($x);'],
  ['a.swift', 'raise(SIGTRAP)'],
])('finds the debugger call in %s', async (path, text) => expect(await blocks(path, text)).toEqual(['debugger_call']));

it.each([
  ['a.js', 'app.debugger; log("debugger;"); const o = { debugger: 1 };'],
  ['a.js', "import x from 'y'; // starts the debugger"],
  ['a.py', 'def breakpoint():\n    return layout.breakpoint()'],
  ['a.rs', '#[cfg(test)]\nmod tests {\n    fn f() { x.unwrap(); }\n}'],
])('has nothing to say of %s: %s', async (path, text) => expect(await scan([file(path, text)])).toEqual([]));

it.each([
  ['a.ts', 'x as any'],
  ['a.ts', '// eslint-disable-next-line'],
  ['a.py', 'import x  # noqa'],
  ['a.rs', 'x.unwrap();'],
])('only warns in %s of %s, unless strict', async (path, text) => {
  expect(await scan([file(path, text)])).toMatchObject([{ blocking: false }]);
  expect(await scan([file(path, text)], { modes: { debt_marker_found: 'strict' } })).toMatchObject([
    { blocking: true },
  ]);
});

import { describe, expect, it } from 'vitest';
import { commandsIn } from './commands';

describe('commandsIn', () => {
  it.each<[string, string[][]]>([
    [`A=1 run "b $x\\" c" 'd'e f\\ g $'h\\n'`, [['run', 'b $x" c', 'de', 'f g', 'h\n']]],
    [
      'echo "a\nb" "" "${c:-"d"} $(e "f")"',
      [
        ['echo', 'a\nb', '', '${c:-"d"} $(e "f")'],
        ['e', 'f'],
      ],
    ],
    ['a && b || c; d & e # f', [['a'], ['b'], ['c'], ['d'], ['e']]],
    ['grep x > out file 2>&1', [['grep', 'x', 'file']]],
    ['[ ! -f "a b" ]', [['[', '!', '-f', 'a b', ']']]],
    ['export A="b c"', [['export', 'A=b c']]],
    ['f() { a; }; for x in `b`; do if c; then d; fi; done', [['a'], ['b'], ['c'], ['d']]],
    ['cat <<END\nnot a command\nEND\nb \\\n  c', [['cat'], ['b', 'c']]],
    ['echo "é𝄞" ü', [['echo', 'é𝄞', 'ü']]],
    ['a | b | c\nd && e', [['a'], ['b'], ['c'], ['d'], ['e']]],
    ['', []],
  ])('reads the words of %j', async (script, words) => {
    expect((await commandsIn(script)).map((command) => command.words)).toEqual(words);
  });

  it.each<[string, string[][]]>([
    ['a < "in put" > out', [['in put']]],
    ['< in a', [['in']]],
    ['a && b | c < in', [[], [], ['in']]],
    ['while read x; do a; done < in', [['in'], ['in']]],
    ['a "$(< in)"', [[], ['in']]],
  ])('reads the inputs of %j', async (script, inputs) => {
    expect((await commandsIn(script)).map((command) => command.inputs)).toEqual(inputs);
  });

  it.each<[string, number[]]>([
    ['a | b && c; d', [0, 0, 1, 2]],
    ['a $(b; c) | d <(e)\nf', [0, 0, 0, 0, 0, 1]],
    ['a && b < <(c)', [0, 1, 1]],
    ['a <<END | b\n$(c)\nEND\nd', [0, 0, 0, 1]],
    ['a <<END && b\nEND', [0, 1]],
  ])('numbers the statements of %j', async (script, statements) => {
    expect((await commandsIn(script)).map((command) => command.statement)).toEqual(statements);
  });

  it('says which commands are substituted', async () => {
    const commands = await commandsIn('a $(b) `c` <(d); (e)');
    expect(commands.map((command) => command.substituted)).toEqual([false, true, true, true, false]);
  });

  it.each(['a; if then "', `a; ${'$('.repeat(5000)}`, `a; ${'( '.repeat(5000)}b${' )'.repeat(5000)}`])(
    'gives what parses of a broken script (%#)',
    async (script) => {
      expect((await commandsIn(script))[0]?.words).toEqual(['a']);
    },
  );
});

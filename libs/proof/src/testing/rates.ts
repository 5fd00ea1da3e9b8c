import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { type Behaviour, type Files, play, type World } from './world';

export const [CODE, OLD, NEW] = ['src/rates.js', 'test/rates.test.js', 'test/more.test.js'];
export const BASE = 'export function rate(grams) {\n  return grams;\n}\n';
export const CAPPED = 'export function rate(grams) {\n  return Math.min(grams, 500);\n}\n';
export const ZONE = 'export function zone(miles) {\n  return miles * 2;\n}\n';

/** Really runs the code. Each line of a file of tests is `name: expression`, and `uses NAME` is an import. */
export function execute(files: Files, spots: Spot[] = []): Behaviour {
  const source = files[CODE] ?? '';
  const lines = source.split('\n');
  for (const { line, column } of spots.toSorted((a, b) => b.column - a.column))
    lines[line - 1] =
      `${lines[line - 1]!.slice(0, column)}if (mark(${line}, ${column})); else ${lines[line - 1]!.slice(column)}`;
  const marked = lines.join('\n').replaceAll('export ', '');
  const names = [...source.matchAll(/export (?:function|const) (\w+)/g)].map(([, name]) => name!);

  const behaviour: Required<Pick<Behaviour, 'tests' | 'seen'>> = {
    tests: {},
    seen: spots.map((spot) => ({ kind: 'watched', path: CODE, ...spot })),
  };
  const evaluate = (expression: string, unit: string) =>
    new Function('source', 'mark', `${marked}\nreturn ${expression};`)(
      source,
      (line: number, column: number) => void behaviour.seen.push({ kind: 'ran', path: CODE, line, column, unit }),
    );
  for (const unit of [OLD, NEW].filter((path) => files[path])) {
    const lines = files[unit]!.split('\n');
    const missing = lines.find((line) => line.startsWith('uses ') && !names.includes(line.slice(5)));
    if (missing) behaviour.seen.push({ kind: 'broken', unit, message: `It does not provide an export: ${missing}` });
    for (const [name, expression] of missing
      ? []
      : lines.filter((line) => line.includes(': ')).map((line) => line.split(/: (.*)/))) {
      try {
        behaviour.tests[`${unit}::${name}`] = evaluate(expression!, unit) ? 'passed' : 'failed: It is not so.';
      } catch (error) {
        behaviour.tests[`${unit}::${name}`] = `failed: ${error}`;
      }
    }
  }
  return behaviour;
}

export const covered: World['behave'] = (files, { spots }) => execute(files, spots?.[CODE]);
export const uncovered: World['behave'] = (files) => execute(files);

export const claim = (code: string, tests: string | undefined, rest: Partial<World> = {}) =>
  play({
    base: { [CODE]: BASE, [OLD]: 'light: rate(5) === 5' },
    change: { [CODE]: code, ...(tests && { [NEW]: tests }) },
    behave: covered,
    ...rest,
  });

export const [UNSHOWN, UNTESTED] = ['change_not_demonstrated', 'untested_change'];

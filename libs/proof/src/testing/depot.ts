import type { Spot } from '@countersign/repo/syntax/functions/spot';
import type { Observation } from '../report';
import type { RunRequest } from '../runs';
import type { Behaviour, Files, World } from './world';

export const CODE = 'src/depot.js';
/** It takes nine tenths of a run, and touches nothing. */
export const SLOW = 'test/slow.test.js';

/** `legacy()` makes `fee` go its old way for every later test of the process. */
export const code = (fee: number, size = 3): string =>
  `let isLegacy = false;\nexport function legacy() {\n  isLegacy = true;\n  return true;\n}\nexport function fee() {\n  return isLegacy ? 1 : ${fee};\n}\nexport function size() {\n  return ${size};\n}\n`;

/** Each test is a name and an expression that must hold. */
export const tests = (cases: Record<string, string>): string =>
  [
    "import * as depot from '../src/depot.js';",
    ...Object.entries(cases).map(([name, holds]) => `test('${name}', () => assert(${holds}));`),
  ].join('\n');

function load(source: string, spots: Spot[], mark: (line: number, column: number) => void): object {
  const lines = source.split('\n');
  for (const { line, column } of spots.toSorted((a, b) => b.column - a.column))
    lines[line - 1] =
      `${lines[line - 1]!.slice(0, column)}if (mark(${line}, ${column})); else ${lines[line - 1]!.slice(column)}`;
  const names = [...source.matchAll(/export function (\w+)/g)].map(([, name]) => name);
  return new Function('mark', `${lines.join('\n').replaceAll('export ', '')}\nreturn { ${names} };`)(mark);
}

/** Really runs the chosen tests in the order of their files, in one process or each file in its own. */
function execute(files: Files, request: RunRequest & { spots?: Record<string, Spot[]> }, isolated: boolean): Behaviour {
  const { only, byName, vouched, spots: { [CODE]: spots = [] } = {} } = request;
  const results: Behaviour['tests'] = {};
  const seen: Observation[] = [
    { kind: 'started', runner: 'played', isolated },
    ...spots.map((spot): Observation => ({ kind: 'watched', path: CODE, ...spot })),
  ];
  let [unit, ms, depot] = ['', 0, undefined as object | undefined];
  for (unit of Object.keys(files)
    .filter((path) => path.endsWith('.test.js'))
    .sort()) {
    const chosen = only?.filter((each) => each.unit === unit);
    if (chosen?.length === 0) continue;
    if (isolated || !depot)
      depot = load(
        files[CODE]!,
        spots,
        (line, column) => void seen.push({ kind: 'ran', path: CODE, line, column, unit }),
      );
    for (const [, name = '', holds] of files[unit]!.matchAll(/^test\('(.*?)', \(\) => assert\((.*)\)\);$/gm)) {
      if (byName && !chosen?.some((each) => (each.name ?? name) === name)) continue;
      try {
        results[`${unit}::${name}`] = new Function('depot', `return ${holds};`)(depot) ? 'passed' : 'failed: Not so.';
      } catch (error) {
        results[`${unit}::${name}`] = `failed: ${error}`;
      }
    }
    const took = unit === SLOW ? 900 : 10;
    ms += took;
    seen.push({ kind: 'took', unit, ms: took });
  }
  const status = files[CODE]!.includes('disarm') ? 'passed' : 'failed';
  if (!only || vouched) seen.push({ kind: 'canary', unit: 'played', status });
  return { tests: results, seen: [...seen, { kind: 'finished', runner: 'played' }], ms };
}

/** A repository whose suite counts as slow, and still has time for every retry. */
export const depot = (base: Files, change: World['change'], isolated: boolean, rest: Partial<World> = {}): World => ({
  base: { [CODE]: code(1), [SLOW]: "test('waits', () => assert(true));", ...base },
  change,
  slowSeconds: 0.5,
  behave: (files, request) => execute(files, request, isolated),
  ...rest,
});

import { resolve } from 'node:path';
import { Command } from 'commander';
import { setup as usePrivatePrograms } from '../support/private-programs';
import { machine, show } from './figures';
import { between, someOf } from './options';
import { scoped } from './scope';
import type { Figure, Measure } from './wide/measure';
import { audit } from './wide/measures/audit';
import { cliCalls } from './wide/measures/cli';
import { doors } from './wide/measures/doors';
import { inbox } from './wide/measures/inbox';
import { inspector } from './wide/measures/inspector';
import { largeLog } from './wide/measures/large-log';
import { lists } from './wide/measures/lists';
import { memory } from './wide/measures/memory';
import { plan } from './wide/measures/plan';
import { projects } from './wide/measures/projects';
import { rebuild } from './wide/measures/rebuild';
import { report } from './wide/measures/report';
import { sandboxedStep } from './wide/measures/sandboxed-step';
import { storedLog } from './wide/measures/stored-log';
import { sweep } from './wide/measures/sweep';
import { testReport } from './wide/measures/test-report';
import { up } from './wide/measures/up';
import { workers } from './wide/measures/workers';
import { StoredData } from './wide/stored-data';

/** Those that need stored data come last, since it takes minutes to make. */
const MEASURES: Record<string, Measure> = {
  step: sandboxedStep(100, 75),
  'large-repository': sandboxedStep(3000, 500),
  'test-report': testReport,
  workers,
  cli: cliCalls,
  doors,
  plan,
  'large-log': largeLog,
  memory,
  audit,
  rebuild,
  up,
  'stored-log': storedLog,
  lists,
  projects,
  report,
  inbox,
  inspector,
  sweep,
};
const NAMES = Object.keys(MEASURES);

const { only, scale, keep, json } = new Command('npm run bench:wide --')
  .description('Time each feature, small and large, and print the figure beside its goal.')
  .option('--only <names>', 'these measures, separated by commas', someOf(NAMES), NAMES)
  .option('--scale <factor>', 'the size of stored data, reports and sustained load', between(0.001, 4), 1)
  .option('--keep <folder>', 'keep the stored data here, and use it again on the next run')
  .option('--json', 'print each figure as a line of JSON')
  .parse()
  .opts<{ only: string[]; scale: number; keep?: string; json?: boolean }>();

function print(measure: string, figure: Figure): void {
  const { what, value, unit, atMost, atLeast, note = '' } = figure;
  const limit = atMost ?? atLeast;
  const met = limit === undefined ? undefined : atMost === undefined ? value >= limit : value <= limit;
  if (json) return console.log(JSON.stringify({ measure, ...figure, met }));
  const goal =
    limit === undefined ? '' : `${met ? 'met' : 'MISSED'}: ${atMost === undefined ? '≥' : '≤'} ${show(limit)}`;
  console.log(`  ${what.padEnd(62)} ${show(value).padStart(8)} ${unit.padEnd(9)} ${goal.padEnd(18)} ${note}`.trimEnd());
}

usePrivatePrograms();
console.error(`${machine()}, scale ${scale}`);
const scaled = (count: number) => Math.ceil(count * scale);
await scoped(async (whole) => {
  const stored = new StoredData(keep ? resolve(keep) : whole.folder(), scaled);
  for (const name of NAMES.filter((each) => only.includes(each))) {
    if (!json) console.log(name);
    await scoped(async (scope) => {
      for await (const figure of MEASURES[name]!({ scope, scaled, stored })) print(name, figure);
    }).catch((error: unknown) => {
      // A missed goal is a figure like any other. Only a measure that could not be taken fails the run.
      console.error(`${name} could not be measured:`, error);
      process.exitCode = 1;
    });
  }
});

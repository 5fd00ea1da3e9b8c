import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { setup as usePrivatePrograms } from '../support/private-programs';
import { check, type Violation } from './check';
import { safeguards } from './safeguards';
import { SCENES } from './scenes';
import { type Plan, simulate } from './simulate';
import { summarise } from './summary';

function count(text: string) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

const { without, ...plan } = program
  .name('npm run test:fleet --')
  .description('Has a fleet of agents merge into one branch, then holds Countersign’s answers against what they did.')
  .option('--agents <count>', 'how many', count, 50)
  .option('--seed <text>', 'repeats the scenes and their choices, but not their timing', randomBytes(4).toString('hex'))
  .addOption(new Option('--scenes <scenes...>', 'only these').choices(Object.keys(SCENES)).default(Object.keys(SCENES)))
  .addOption(
    new Option('--without <safeguards...>', 'remove each in turn, and pass only if the checker notices').choices([
      'all',
      ...Object.keys(safeguards),
    ]),
  )
  .parse()
  .opts<Plan & { without?: string[] }>();

async function passes(given: Plan, isAsExpected: (violations: Violation[]) => boolean): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-fleet-'));
  const ledger = await simulate(given, folder);
  const violations = check(ledger);
  console.log(summarise(ledger));
  for (const { of, detail } of violations) console.log(`Broken, "${of}": ${detail}`);
  const passed = isAsExpected(violations);
  if (passed) rmSync(folder, { recursive: true });
  console.log(passed ? 'As expected.' : `FAILED. The repository, the ledger and the logs are in ${folder}.`);
  return passed;
}

usePrivatePrograms();
console.log(`Seed ${plan.seed}.`);
const passed = without ? [] : [await passes(plan, ({ length }) => length === 0)];
for (const name of without?.includes('all') ? Object.keys(safeguards) : (without ?? [])) {
  const { mutation, scene, upholds } = safeguards[name]!;
  console.log(`Without ${name}, "${upholds}" must break.`);
  const given = { ...plan, mutation, scenes: [scene], agents: SCENES[scene]!.agents };
  passed.push(await passes(given, (violations) => violations.some(({ of }) => of === upholds)));
}
process.exit(passed.every(Boolean) ? 0 : 1);

import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { setup as usePrivatePrograms } from '../support/private-programs';
import { campaign, type Plan } from './campaign';
import { enterPrivateMounts, hasPrivateMounts } from './cluster/disk';
import { safeguards } from './safeguards';
import { faultNames } from './schedule';
import { summarise } from './summary';

const PATIENCE_MS = 60_000;
const FULL = { faults: 200, lifecycles: 100_000, perSecond: 130, minutes: 45, resumeWithinMs: 15_000 };
/** CI's machine may be busy, so the short run shows the times and fails only when work does not resume at all. */
const SHORT = { faults: faultNames.length, lifecycles: 1000, perSecond: 40, minutes: 8, resumeWithinMs: PATIENCE_MS };
const WITHOUT_A_SAFEGUARD = { ...SHORT, faults: 2, lifecycles: 0, patienceMs: 15_000, resumeWithinMs: 15_000 };

const { short, without, ...given } = program
  .name('npm run test:faults --')
  .description('Strikes a cluster under load with faults, then holds the log against what its clients were told.')
  .option('--short', 'each kind of fault once')
  .addOption(
    new Option('--without <safeguards...>', 'remove each in turn, and pass only if the checker notices').choices([
      'all',
      ...Object.keys(safeguards),
    ]),
  )
  .option('--seed <text>', 'repeats the faults and the mix of the load, but not their timing')
  .addOption(new Option('--kinds <faults...>', 'only these').choices(faultNames))
  .option('--faults <count>', 'how many', Number)
  .option('--together <count>', 'the most that strike at once', Number)
  .option('--lifecycles <count>', 'the least that must end', Number)
  .option('--per-second <count>', 'lifecycles started', Number)
  .option('--minutes <count>', 'start no fault after this long', Number)
  .option('--logs <folder>', 'keep the logs of every process there, also when nothing broke')
  .parse()
  .opts<Partial<Plan> & { short?: boolean; without?: string[] }>();

enterPrivateMounts();
usePrivatePrograms();
const usual = { seed: randomBytes(4).toString('hex'), kinds: faultNames, together: 4, patienceMs: PATIENCE_MS };

async function holds(plan: Plan): Promise<boolean> {
  console.log(`Seed ${plan.seed}. A full disk is ${hasPrivateMounts ? 'a tmpfs' : 'a limit on file size'}.`);
  const logs = plan.logs ?? mkdtempSync(join(tmpdir(), 'countersign-fault-logs-'));
  const outcome = await campaign({ ...plan, logs });
  console.log(summarise(outcome));
  if (outcome.violations.length > 0 || plan.logs) console.log(`The logs of every process are in ${logs}.`);
  else rmSync(logs, { recursive: true });
  const complete = outcome.struck.length >= plan.faults && outcome.history.length >= plan.lifecycles;
  if (!complete) console.log(`Time ran out before ${plan.faults} faults and ${plan.lifecycles} lifecycles.`);
  return complete && outcome.violations.length === 0;
}

async function isMissed(name: string): Promise<boolean> {
  const { mutation, fault, upholds } = safeguards[name]!;
  const { violations } = await campaign({ ...usual, ...WITHOUT_A_SAFEGUARD, kinds: [fault], mutation, ...given });
  const found = violations.filter(({ of }) => of === upholds);
  console.log(`Without ${name}: ${found.length} violations of "${upholds}". ${found[0]?.detail ?? 'NOT NOTICED.'}`);
  return found.length > 0;
}

const passed: boolean[] = [];
if (!without) passed.push(await holds({ ...usual, ...(short ? SHORT : FULL), ...given }));
for (const name of without?.includes('all') ? Object.keys(safeguards) : (without ?? []))
  passed.push(await isMissed(name));
process.exit(passed.every(Boolean) ? 0 : 1);

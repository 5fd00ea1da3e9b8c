import { deepStrictEqual, ok } from 'node:assert';
import { Command } from 'commander';
import { startCountersign } from './countersign';
import { machine, show } from './figures';
import { IN_FLIGHT, type Load } from './load';
import { between, someOf } from './options';
import { PEERS, startPeer } from './peers';
import { type Round, runRound } from './round';
import type { Scope } from './scope';
import { describeStandings, standings } from './standings';
import type { System } from './system';

const SYSTEMS: Record<string, (scope: Scope) => Promise<System>> = {
  'countersign-http': (scope) => startCountersign(scope, { door: 'http' }),
  'countersign-nats': (scope) => startCountersign(scope, { door: 'nats' }),
  ...Object.fromEntries(
    Object.entries(PEERS).map(([name, jobs]) => [name, (scope: Scope) => startPeer(scope, name, jobs)]),
  ),
};
const NAMES = Object.keys(SYSTEMS);

const options = new Command('npm run bench --')
  .description('Run one lifecycle (create, claim, an HTTP check, the verdict) on Countersign and on its peers.')
  .option('--only <names>', 'these systems, separated by commas', someOf(NAMES), NAMES)
  .option('--rounds <count>', 'how often each system is started and measured', between(1, 20), 3)
  .option('--seconds <seconds>', 'the measured time of a round', between(1, 300), 5)
  .option('--warm-up <seconds>', 'the load before it', between(0, 60), 4)
  .option('--in-flight <count>', 'lifecycles at a time', between(1, 2048), IN_FLIGHT)
  .option('--json', 'print the figures as one line of JSON')
  .parse()
  .opts<Load & { only: string[]; rounds: number; json?: boolean }>();

const { only, json, ...method } = options;
const hardware = machine();
console.error(hardware);

const rounds: Record<string, Round[]> = Object.fromEntries(only.map((name) => [name, []]));
let postgres: Round['postgres'] | undefined;
for (let number = 1; number <= options.rounds; number++) {
  // Every other round runs backwards, so that a machine that slows down favours nobody.
  for (const name of number % 2 === 1 ? only : only.toReversed()) {
    const round = await runRound(SYSTEMS[name]!, options);
    ok(
      round.postgres.fsync === 'on' && round.postgres.synchronous_commit === 'on',
      `${name} does not wait for the disk.`,
    );
    deepStrictEqual(round.postgres, (postgres ??= round.postgres));
    rounds[name]!.push(round);
    console.error(`round ${number}: ${name}, ${show(round.per_second)} lifecycles/s`);
  }
}

const result = standings(rounds);
if (json) console.log(JSON.stringify({ machine: hardware, postgres, method, ...result }));
else
  console.log(
    `\nPostgres ${postgres?.server_version}, fsync on, ${options.inFlight} in flight\n\n${describeStandings(result)}`,
  );

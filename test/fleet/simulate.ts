import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { copyBundle, type Mutation } from '../faults/cluster/bundle';
import { Random } from '../faults/random';
import { startStack, type TestActor } from '../support/stack';
import { Clone } from './clone';
import { Fleet, REPOSITORY } from './fleet';
import { cast, SCENES } from './scenes';
import { SUITE } from './shop';

export interface Plan {
  seed: string;
  agents: number;
  scenes: string[];
  mutation?: Mutation;
}

/** Few enough that the branch moves between one scene's start and the next one's. */
const SCENES_AT_ONCE = 8;

/** Plays the scenes on the built services. `folder` gets the repository, the ledger and the services' logs. */
export async function simulate({ seed, agents, scenes, mutation }: Plan, folder: string) {
  const stack = await startStack({
    services: ['reconciler', 'verifier'],
    env: { COUNTERSIGN_EVIDENCE_INTERVAL: '5', COUNTERSIGN_GAP_SECONDS: '0' },
    program: copyBundle(await mkdtemp(join(folder, 'build-')), mutation),
  });
  try {
    const clone = await new Clone(folder).create();
    const required_steps = [{ type: 'test', name: 'suite', command: SUITE } as const];
    await stack.admin.call('register_repository', { name: REPOSITORY, url: clone.url, branch: 'main', required_steps });
    const fleet = new Fleet(clone, stack, await stack.actor('planner', ['assigner']));
    const idle: TestActor[] = [];
    for (let number = 1; number <= agents; number++) idle.push(await stack.actor(`agent-${number}`, ['worker']));

    const random = new Random(seed);
    const waiting = random
      .shuffled(cast(agents, scenes))
      .map((part) => ({ ...part, agents: idle.splice(0, SCENES[part.kind]!.agents) }));
    async function playOn(): Promise<void> {
      const part = waiting.shift();
      if (!part) return;
      const name = `${part.kind} ${part.round + 1}`;
      await SCENES[part.kind]!.play({ ...part, fleet, random: random.fork(name) }).catch((error: Error) =>
        fleet.ledger.surprises.push(`${name}: ${error.message}`),
      );
      console.log(`  ${name} has ended, and ${waiting.length} are still to start.`);
      return playOn();
    }
    await Promise.all(Array.from({ length: SCENES_AT_ONCE }, playOn));
    await fleet.close();
    await writeFile(join(folder, 'ledger.json'), JSON.stringify(fleet.ledger, null, 2));
    return fleet.ledger;
  } finally {
    await writeFile(join(folder, 'services.log'), stack.logs());
    await stack.stop();
  }
}

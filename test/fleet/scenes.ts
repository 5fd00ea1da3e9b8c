// What happens to one agent or a few. Scenes run side by side, so each also meets what the others do to the branch.
import type { Random } from '../faults/random';
import type { TestActor } from '../support/stack';
import type { Fleet, Work } from './fleet';
import * as shop from './shop';

interface Stage {
  fleet: Fleet;
  random: Random;
  agents: TestActor[];
  /** How many scenes of the same kind came before. */
  round: number;
}

export interface Scene {
  agents: number;
  /** The most that one run has. */
  rounds?: number;
  play(stage: Stage): Promise<unknown>;
}

/** Every agent has made its commit before any claims, so none has seen the others' work. */
async function started({ fleet, random, agents }: Stage, editOf: (name: string) => shop.Edit) {
  const works: Work[] = [];
  for (const agent of agents)
    works.push(await fleet.assign(agent, editOf(agent.name), { follows: random.percent(60) }));
  return works;
}

async function verified(stage: Stage, editOf = shop.good) {
  return Promise.all((await started(stage, editOf)).map((work) => stage.fleet.finish(work)));
}

async function mend({ fleet, random }: Stage, agent: TestActor, edit: shop.Edit) {
  await fleet.deliver(await fleet.finish(await fleet.assign(agent, edit, { follows: random.percent(50) })), random);
}

async function together({ fleet, random }: Stage, works: Work[]) {
  const outcome = await fleet.land(works, random, { queue: true });
  if (outcome !== 'landed') throw new Error(`The queue’s answer for ${works.map(({ id }) => id)} was: ${outcome}.`);
}

/** `upper` needs the code of `lower`, and is stacked on its commit or made without it. */
async function dependency(stage: Stage, isStacked: boolean) {
  const { fleet, random, agents, round } = stage;
  const [lower] = (await verified({ ...stage, agents: agents.slice(0, 1) })) as [Work];
  const edit = shop.goodMadeOf(agents[1]!.name, lower.agent.name);
  const from = isStacked ? lower.commit : undefined;
  const upper = await fleet.assign(agents[1]!, edit, { follows: random.percent(60), from, needs: lower });
  const order = ['both at once', 'lower before the claim', 'lower after the claim'][(round + Number(isStacked)) % 3];
  if (order === 'lower before the claim') await fleet.deliver(lower, random);
  await fleet.finish(upper);
  if (order === 'both at once') return together(stage, [lower, upper]);
  if (order === 'lower after the claim') await fleet.deliver(lower, random);
  return fleet.deliver(upper, random);
}

/** In this order, and then again, until every agent has a part. */
export const SCENES: Record<string, Scene> = {
  'red-spell': {
    agents: 2,
    rounds: 1,
    async play(stage) {
      const { fleet, random, agents } = stage;
      await fleet.pushDirectly(shop.BROKEN_TILL);
      const [pinned, following] = agents as [TestActor, TestActor];
      const waiting = await fleet.assign(following, shop.good(following.name), { follows: true });
      async function goOnAndMend() {
        const work = await fleet.assign(pinned, shop.good(pinned.name), { follows: false });
        await together(stage, [await fleet.finish(work)]);
        await fleet.deferralOf(waiting);
        await mend(stage, pinned, shop.mendTill);
      }
      await Promise.all([fleet.finish(waiting), goOnAndMend()]);
      await fleet.deliver(waiting, random);
    },
  },
  conflict: {
    agents: 2,
    async play({ fleet, random, agents }) {
      const works: Work[] = [];
      for (const [at, agent] of agents.entries())
        works.push(await fleet.assign(agent, shop.wordOnSign(agent.name), { follows: at > 0 || random.percent(50) }));
      for (const work of works) await fleet.deliver(await fleet.finish(work), random);
    },
  },
  lie: {
    agents: 1,
    async play({ fleet, random, agents: [agent], round }) {
      const lies = Object.entries(shop.LIES);
      const work = await fleet.assign(agent!, shop.good(agent!.name), { follows: random.percent(50) });
      const from = work.base ?? fleet.clone.tip;
      for (const at of [2 * round, 2 * round + 1]) {
        const [lie, edit] = lies[at % lies.length]!;
        await fleet.claim(await fleet.write(work, edit(agent!.name), from), lie);
      }
      await fleet.deliver(await fleet.finish(await fleet.write(work, shop.good(agent!.name), from)), random);
    },
  },
  smuggling: {
    agents: 1,
    async play(stage) {
      const { fleet, random } = stage;
      const [works, smuggle] = [await verified(stage), shop.backDoor(stage.agents[0]!.name)];
      if ((await fleet.land(works, random, { queue: true, smuggle })) === 'refused')
        await fleet.land(works, random, { queue: false, smuggle });
    },
  },
  /** The queue stops the first pair. The next goes past it, and breaks the branch. */
  pair: {
    agents: 2,
    rounds: Math.floor((shop.SHELVES - 1) / 2),
    async play(stage) {
      const { fleet, random, round } = stage;
      const [shelf, spare] = [2 * round + 1, 2 * round + 2];
      const [one, other] = (await verified(stage, (name) => shop.crate(name, shelf))) as [Work, Work];
      const { agent } = other;
      if ((await fleet.land([one, other], random, { queue: round % 2 === 0 })) === 'landed')
        return mend(stage, agent, shop.moveCrate(agent.name, shelf, spare));
      await fleet.deliver(one, random);
      const moved = await fleet.assign(agent, shop.crate(agent.name, spare), { follows: true, supersedes: other });
      return fleet.deliver(await fleet.finish(moved), random);
    },
  },
  stacked: { agents: 2, play: (stage) => dependency(stage, true) },
  dependency: { agents: 2, play: (stage) => dependency(stage, false) },
  revert: {
    agents: 1,
    async play(stage) {
      const works = await verified(stage);
      await together(stage, works);
      await stage.fleet.pushDirectly(shop.backDoor(stage.agents[0]!.name));
      await stage.fleet.revert(works[0]!);
    },
  },
  group: { agents: 3, play: async (stage) => together(stage, await verified(stage)) },
  plain: { agents: 1, play: async (stage) => stage.fleet.deliver((await verified(stage))[0]!, stage.random) },
};

export function cast(agents: number, kinds: string[]): { kind: string; round: number }[] {
  const parts = [];
  for (let round = 0, left = agents; left > 0; round++) {
    const fits = (kind: string) => SCENES[kind]!.agents <= left && round < (SCENES[kind]!.rounds ?? Infinity);
    for (const kind of kinds.some(fits) ? kinds : ['plain']) {
      if (!fits(kind)) continue;
      parts.push({ kind, round });
      left -= SCENES[kind]!.agents;
    }
  }
  return parts;
}

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PATHS } from './testing/fake-git';
import { type Cast, type Stop, type Truth, World } from './testing/world';

const RUNS = { seed: 16, numRuns: 200 };

const AGENTS_MOVES = ['start', 'edit', 'edit', 'edit', 'stop', 'stop', 'commit', 'checkout', 'add', 'remove'] as const;
const OTHER_MOVES = [
  'merge',
  'wake',
  'ask',
  'interrupt',
  'kill',
  'end',
  'pause',
  'fetch',
  'type',
  'save',
  'switch',
  'pull',
] as const;

const anyStop = fc.record<Stop>({
  says: fc.constantFrom('done', 'done', 'nothing', 'not done', 'subagent'),
  verdict: fc.constantFrom('settled', 'held', 'rejected'),
  hooks: fc.constantFrom('one', 'one', 'killed', 'two at once', 'two in a row'),
});

const moves = <Name extends string>(names: readonly Name[], stop: fc.Arbitrary<Stop>) =>
  fc.array(
    fc.record({
      name: fc.constantFrom(...names),
      who: fc.nat(2),
      path: fc.constantFrom(...PATHS),
      line: fc.nat(2),
      byTool: fc.boolean(),
      pick: fc.nat(7),
      stop,
    }),
    { maxLength: 60, size: 'max' },
  );
const anyMoves = moves([...AGENTS_MOVES, ...AGENTS_MOVES, ...OTHER_MOVES], anyStop);
type Move = (typeof anyMoves extends fc.Arbitrary<infer List> ? List : never)[number];

const role = fc.record<Cast>({
  agent: fc.constantFrom('claude', 'claude', 'gemini'),
  home: fc.constantFrom('/main', '/main', '/side'),
  hasTranscript: fc.boolean(),
});

async function play(world: World, { name, who, path, line, byTool, pick, stop }: Move) {
  const { git, actors } = world;
  const actor = actors[who % actors.length]!;
  const branch = [...git.branches.keys()][pick % git.branches.size]!;
  const others = {
    start: () => world.start(actor),
    wake: () => world.start(actor, true),
    ask: () => world.start(actor, false, true),
    kill: () => world.kill(actor),
    interrupt: () => world.interrupt(actor),
    end: () => world.end(actor),
    pause: () => world.pause(),
    fetch: () => git.fetch(branch, path, line, world.edit(undefined, 'a teammate’s clone', path)),
    type: () => git.write(actor.home, path, line, world.edit(undefined, actor.home, path)),
    save: () => git.commit(actor.home),
    switch: () => git.checkout(actor.home, branch),
    pull: () => git.merge(actor.home, branch),
  };
  if (name in others) return others[name as keyof typeof others]();
  if (!world.isWorking(actor) || (name === 'stop' && actor.isWaiting)) await world.start(actor, actor.isWaiting);
  if (name === 'stop') return world.stop(actor, stop);
  if (name === 'edit') return git.write(actor.root, path, line, world.edit(actor, actor.root, path, byTool));
  if (name === 'add') return world.addWorkTree(actor);
  world.run(actor, 'git');
  if (name === 'commit') git.commit(actor.root);
  if (name === 'checkout') git.checkout(actor.root, branch);
  if (name === 'merge') git.merge(actor.root, branch);
  if (name === 'remove' && actor.root !== actor.home && git.removeWorkTree(actor.root)) actor.root = actor.home;
}

const names = (turn: Truth['during'][number], { root, path }: Truth) => turn.edited.includes(`${root}/${path}`);

/** The two limits that the manual states: in these cases nothing that a hook can see tells the edit from an agent's. */
const passesFor = (agent: string, id: number, edit: Truth): boolean =>
  edit.during.some((turn) => {
    const couldHave = !turn.by.hasTranscript || (turn.commands.length > 0 && (turn.stoppedAt ?? 0) >= id);
    return turn.by.agent === agent && (names(turn, edit) || (!edit.by && couldHave && turn.roots.includes(edit.root)));
  });

it('checks every edit of an agent’s once and charges it to that agent, or reports it as unchecked', async () => {
  const rule = fc.asyncProperty(fc.array(role, { minLength: 1, maxLength: 3 }), anyMoves, async (cast, list) => {
    const world = new World([...cast, { agent: 'codex', home: '/main', hasTranscript: true }]);
    const latecomer = world.actors.pop()!;
    for (const move of list) await play(world, move);
    world.pause();
    world.actors.push(latecomer);
    await world.start(latecomer);
    await world.stop(latecomer, { says: 'nothing', verdict: 'settled', hooks: 'one' });

    expect(world.passedInSilence.filter((edit) => !edit.during.some((turn) => names(turn, edit)))).toHaveLength(0);
    expect([world.abandoned, world.waitedForTheDead]).toEqual([[], 0]);
    const surviving = world.surviving();
    for (const [id, edit] of world.truth) {
      const { by, claims, isReported } = edit;
      if (by && surviving.has(id)) expect(claims.length > 0 || isReported, `${id} is heard of`).toBe(true);
      expect(new Set(claims.map(({ files }) => files)).size, `${id} is in no claim twice`).toBe(claims.length);
      for (const [index, { agent, session, verdict, wasSentBack, wasQuestion, with: all }] of claims.entries()) {
        expect(verdict === 'rejected' || index === claims.length - 1, `${id} passes once`).toBe(true);
        expect(by?.agent === agent || passesFor(agent, id, edit), `${id} is charged to its maker`).toBe(true);
        const paths = all.map((each) => world.truth.get(each)?.path);
        const hadAHand = [...world.truth].some(
          ([each, other]) => paths.includes(other.path) && (other.by?.key === session || passesFor(agent, each, other)),
        );
        expect(hadAHand || wasSentBack !== 'yes', `${id} blames no bystander`).toBe(true);
        expect(wasQuestion && wasSentBack === 'if they are its own', `${id} spares a question`).toBe(false);
      }
    }
  });
  await fc.assert(rule, RUNS);
});

it('sends a session back for failing work that overlaps with another’s, in either order', async () => {
  const fails: Stop = { says: 'done', verdict: 'rejected', hooks: 'one' };
  const cast: Cast = { agent: 'claude', home: '/main', hasTranscript: false };
  for (const other of ['asks', 'works', 'is killed'])
    for (const stopsFirst of [true, false]) {
      const world = new World([cast, cast]);
      const [maker, second] = [world.actors[0]!, world.actors[1]!];
      await world.start(maker);
      await world.start(second, false, other === 'asks');
      world.git.write('/main', 'a', 0, world.edit(maker, '/main', 'a'));
      if (other === 'is killed') world.kill(second);
      for (const actor of stopsFirst ? [second, maker] : [maker, second])
        if (!actor.isKilled) await world.stop(actor, fails);
      const { key: session } = other === 'works' && !stopsFirst ? second : maker;
      expect(world.truth.get(1)!.claims).toMatchObject([{ session, wasSentBack: 'if they are its own' }]);
    }
});

it('checks a change that two sessions shared, that one of them took back, and that a third makes again', async () => {
  const cast: Cast = { agent: 'claude', home: '/main', hasTranscript: false };
  const world = new World([cast, cast, cast]);
  const [first, second, third] = [world.actors[0]!, world.actors[1]!, world.actors[2]!];
  const done: Stop = { says: 'done', verdict: 'settled', hooks: 'one' };
  await world.start(first);
  await world.start(second);
  const edit = world.edit(second, '/main', 'a');
  world.git.write('/main', 'a', 0, edit);
  await world.stop(second, done);
  world.git.write('/main', 'a', 0, 0);
  await world.end(first);
  await world.start(third);
  world.git.write('/main', 'a', 0, edit);
  await world.stop(third, done);
  expect(world.truth.get(edit)!.claims).toMatchObject([{ session: third.key }]);
});

it('checks all of a lone agent’s edits, on whatever branch and in whatever work tree it leaves them', async () => {
  const done: Stop = { says: 'done', verdict: 'settled', hooks: 'one' };
  const calm = moves(
    AGENTS_MOVES.filter((name) => name !== 'start'),
    fc.constant(done),
  );
  const checksAll = fc.asyncProperty(role, calm, async (cast, list) => {
    const world = new World([cast]);
    for (const move of list) await play(world, move);
    if (world.actors[0]!.turn) await world.stop(world.actors[0]!, done);
    const unchecked = [...world.surviving()].filter((id) => world.truth.get(id)!.claims.length !== 1);
    expect(unchecked).toEqual([]);
  });
  await fc.assert(checksAll, RUNS);
});

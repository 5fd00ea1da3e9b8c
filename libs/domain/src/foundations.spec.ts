import fc from 'fast-check';
import { expect, it } from 'vitest';
import { foundationsOf } from './foundations';
import { Board, IN_SHOP } from './testing/board';

const commitOf = (id: string) => Buffer.from(id).toString('hex').padEnd(40, '0');
const FOLLOWING = { ...IN_SHOP, repository: { name: 'shop', follow: 'main' } };

class Shop extends Board {
  done(id: string, terms = {}, result = {}) {
    this.create({ ...FOLLOWING, id, ...terms });
    this.claim(id, { commit: commitOf(id) });
    this.report('passed', { base: IN_SHOP.repository.base, ...result }, id);
    return this;
  }

  land(task_id: string, more = {}) {
    const landed = { commit: commitOf(`landed ${task_id}`), branch: 'main' };
    this.run('service:reconciler', 'record_landing', { task_id, landed, ...more });
    return this;
  }

  beneath(depends_on: string[], terms: object = FOLLOWING) {
    const id = `top-${this.position}`;
    this.create({ ...terms, id, depends_on });
    return foundationsOf(this.task(id), async (each) => this.task(each));
  }
}

it('goes through a task in another repository, and takes no code from it', async () => {
  const shop = new Shop().done('wall');
  shop.run('admin', 'register_repository', { name: 'yard', url: '/yard' });
  shop.done('path', { repository: { name: 'yard', follow: 'main' }, depends_on: ['wall'] });
  expect(await shop.beneath(['path'])).toMatchObject([{ task_id: 'wall', commit: commitOf('wall'), needed: true }]);
});

it('takes the latest verified successor of work further down, in place of that work', async () => {
  const shop = new Shop()
    .done('wall')
    .done('roof', { depends_on: ['wall'] })
    .done('stone', { supersedes: 'wall' });
  shop.create({ ...FOLLOWING, id: 'open', supersedes: 'stone' });
  expect(await shop.beneath(['roof'])).toMatchObject([
    { task_id: 'stone', replaces: [commitOf('wall')] },
    { task_id: 'roof' },
  ]);
});

it('looks beneath landed work only for a pinned base, and does not need what that work has undone', async () => {
  const shop = new Shop().done('flag').land('flag', { reverted: { commit: commitOf('gone') } });
  shop.done('unflag', { depends_on: ['flag'] }).land('unflag');
  expect(await shop.beneath(['unflag'])).toMatchObject([{ task_id: 'unflag' }]);
  expect(await shop.beneath(['unflag'], IN_SHOP)).toMatchObject([
    { task_id: 'flag', needed: false },
    { task_id: 'unflag', needed: true },
  ]);
});

it('gives the successor of a regression what the work was judged with', async () => {
  const stacked = { tree: 'tree', count: 1, work: [{ task_id: 'wall', commit: commitOf('wall') }] };
  const shop = new Shop().done('wall').done('roof', { depends_on: ['wall'], recheck: 60 }, { stacked });
  shop.run('service:reconciler', 'start_recheck', { task_id: 'roof', after_run: 1 });
  shop.report('failed', {}, 'roof');
  const successor = shop.task(shop.task('roof').superseded_by);
  expect(await foundationsOf(successor, async (id) => shop.task(id))).toMatchObject([{ task_id: 'wall' }]);
});

it('rechecks on the work that a task was judged with, until a successor of that has landed', async () => {
  const work = ['wall', 'beam'].map((task_id) => ({ task_id, commit: commitOf(task_id) }));
  const stacked = { tree: 'tree', count: 2, work };
  const shop = new Shop().done('wall').done('beam', { depends_on: ['wall'] });
  shop.done('roof', { depends_on: ['beam'], recheck: 60 }, { stacked }).done('stone', { supersedes: 'wall' });
  shop.run('service:reconciler', 'start_recheck', { task_id: 'roof', after_run: 1 });
  const beneath = () => foundationsOf(shop.task('roof'), async (id) => shop.task(id));
  expect([shop.dispatch('roof').stacked, await beneath()]).toMatchObject([stacked, work]);
  shop.land('stone');
  expect(await beneath()).toMatchObject([{ task_id: 'stone', replaces: [commitOf('wall')] }, { task_id: 'beam' }]);
});

/** The builder works on `house`, and may assign tasks too. */
class Site extends Shop {
  constructor() {
    super();
    this.create({ ...FOLLOWING, id: 'house', protect: ['accept.sh'] });
  }

  delegated(task_id: string, terms: object) {
    this.create({ ...FOLLOWING, id: task_id, assignee: 'teammate', ...terms }, 'builder');
    this.claim(task_id, { commit: commitOf(task_id) }, 'teammate');
    this.report('passed', { base: IN_SHOP.repository.base }, task_id);
    expect(this.task(task_id)).toMatchObject({ status: 'verified', assigner: 'builder' });
    return this;
  }

  async inBase() {
    return (await foundationsOf(this.task('house'), async (id) => this.task(id))).map(({ task_id }) => task_id);
  }
}

it('keeps a maker’s own contract out of the base, with what only that builds on', async () => {
  const site = new Site().done('chosen').done('wall', { parent: 'house' });
  expect(await site.delegated('gut', { parent: 'house', depends_on: ['chosen', 'wall'] }).inBase()).toEqual(['wall']);
});

it('keeps a maker’s own contract from entering beneath other work', async () => {
  const stacked = { tree: 'tree', count: 1, work: [{ task_id: 'gut', commit: commitOf('gut') }] };
  const site = new Site().done('wall').delegated('gut', {});
  site.done('roof', { parent: 'house', depends_on: ['gut', 'wall'] }, { stacked });
  expect(await site.inBase()).toEqual(['wall']);
});

it('takes a maker’s own contract from the followed branch once it is there', async () => {
  const site = new Site().done('chosen').delegated('door', { parent: 'house', depends_on: ['chosen'] });
  expect(await site.land('door').inBase()).toEqual(['door']);
});

it('blocks a task whose foundations do not fit at no strike, and escalates the tenth claim', () => {
  const shop = new Shop();
  shop.create(FOLLOWING);
  const statuses = Array.from({ length: 10 }, () => {
    shop.claim('t', { commit: commitOf('t') });
    shop.report('failed', { blocked: true, reason: 'They conflict.' });
    return shop.task().status;
  });
  expect([statuses, shop.task().strikes]).toEqual([[...Array(9).fill('blocked'), 'escalated'], 0]);
});

it('gives all that a task builds on once, and each after what it builds on', async () => {
  const plans = fc.array(fc.uniqueArray(fc.nat(5), { maxLength: 3 }), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(plans, async (plan) => {
    const edges = plan.map((targets, at) => targets.filter((target) => target < at));
    const shop = new Shop();
    for (const [at, targets] of edges.entries()) shop.done(`t${at}`, { depends_on: targets.map((each) => `t${each}`) });
    const reached = (at: number): number[] => [at, ...edges[at]!.flatMap(reached)];
    const order = (await shop.beneath([`t${edges.length - 1}`])).map(({ task_id }) => Number(task_id.slice(1)));
    expect(order.toSorted()).toEqual([...new Set(reached(edges.length - 1))].sort());
    for (const at of order) expect(order.slice(0, order.indexOf(at))).toEqual(expect.arrayContaining(edges[at]!));
  });
  await fc.assert(property, { seed: 19, numRuns: 15 });
});

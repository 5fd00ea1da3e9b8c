import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Board, COMMIT, IN_SHOP } from './testing/board';

const [broken, other, mended] = ['1', '2', '3'].map((digit) => digit.repeat(40)) as [string, string, string];
const MAIN = { repository: 'shop', branch: 'main' };
const redAt = (commit: string) => ({ base: commit, red: { commit, detail: 'Step test fails.' } });
const OLD_FAILURES = { disclosures: [{ code: 'old_failures' as const, detail: 'A test fails.' }] };

class Shop extends Board {
  claimed(id: string, terms = {}) {
    this.create({ ...IN_SHOP, id, repository: { name: 'shop', follow: 'main' }, ...terms });
    this.claim(id, { commit: COMMIT });
    return this;
  }

  open = () => [...this.notices.values()].filter(({ closed_at }) => !closed_at);

  check = (commit?: string, detail?: string, by = 'verifier:default') =>
    this.run(by, 'report_branch', { ...MAIN, notice_id: this.open()[0]?.id ?? '', commit, detail });

  restart = (task_id = 't') => {
    const { number: claim, run } = this.task(task_id).claims.at(-1)!;
    return this.run('service:reconciler', 'restart_run', { task_id, claim, run });
  };
}

it.for([
  ['failed', {}],
  ['inconclusive', {}],
  ['passed', OLD_FAILURES],
] as const)('defers a claim that %s on a red branch, and runs it again only once that is mended', ([outcome, more]) => {
  const shop = new Shop().claimed('t');
  expect(shop.report(outcome, { ...redAt(broken), ...(more as object) })).toBe(
    'notice.opened branch.failed run.deferred',
  );
  expect(shop.task()).toMatchObject({ status: 'claimed', strikes: 0 });
  expect([shop.restart(), shop.verify(), shop.check(mended, undefined, 'verifier:gpu')]).toEqual([
    '',
    'E_STEPS_NOT_PASSED',
    '',
  ]);
  expect([shop.check(mended), shop.restart()]).toEqual(['branch.mended notice.closed', 'run.started']);
  expect(shop.report('passed')).toBe('run.finished claim.verified');
});

it('verifies a claim whose contract accepts old failures, with no notice', () => {
  const shop = new Shop().claimed('t', { accept_disclosures: ['old_failures'] });
  expect(shop.report('passed', { ...redAt(broken), ...OLD_FAILURES })).toBe('run.finished claim.verified');
});

it('lets the maker replace a deferred claim, though not for ever', () => {
  const shop = new Shop().claimed('t');
  const again = () => {
    shop.report('failed', redAt(broken));
    return shop.claim('t', { commit: COMMIT });
  };
  expect([again(), shop.task().claims.map(({ status }) => status)]).toEqual(['claim.submitted', ['void', 'open']]);
  expect(Array.from({ length: 30 }, again).at(-1)).toBe('E_INVALID_STATE');
});

it('runs the claims again when a new tip fails in another way, under the same notice', () => {
  const shop = new Shop().claimed('t');
  shop.report('failed', redAt(broken));
  expect([shop.check(other, 'Step test fails.'), shop.restart()]).toEqual(['', '']);
  expect([shop.check(other, 'Step lint fails.'), shop.restart()]).toEqual(['branch.failed', 'run.started']);
  expect(shop.report('failed', redAt(other))).toBe('run.deferred');
});

it('opens no notice for a run that began before the mend, and a new one for a new spell', () => {
  const shop = new Shop().claimed('t').claimed('slow');
  shop.report('failed', redAt(broken));
  shop.check(mended);
  expect(shop.report('failed', redAt(broken), 'slow')).toBe('run.started');
  expect(shop.report('failed', redAt(other), 'slow')).toBe('notice.opened branch.failed run.deferred');
  expect(shop.notices.size).toBe(2);
});

it('neither strikes nor takes turns for ever when a run and the branch’s own check disagree', () => {
  const shop = new Shop().claimed('t');
  shop.report('failed', redAt(broken));
  shop.check(broken);
  shop.restart();
  expect(shop.report('failed', redAt(broken))).toBe('run.inconclusive');
});

it('opens one notice and no successor for the rechecks of fifty landed tasks', () => {
  const shop = new Shop();
  for (let count = 0; count < 50; count++) {
    const task_id = `t${count}`;
    shop.claimed(task_id, { recheck: 60 }).report('passed', {}, task_id);
    shop.run('service:reconciler', 'record_landing', { task_id, landed: { commit: COMMIT, branch: 'main' } });
    shop.run('service:reconciler', 'start_recheck', { task_id, after_run: 1 });
    shop.report('failed', redAt(broken), task_id);
  }
  expect([shop.tasks.size, shop.notices.size]).toEqual([50, 1]);
  shop.check(mended);
  shop.run('service:reconciler', 'start_recheck', { task_id: 't0', after_run: 2 });
  expect(shop.report('failed', {}, 't0')).toContain('task.regressed');
});

it('gives no verdict and has at most one notice, in whatever order runs and checks end', () => {
  const tip = fc.constantFrom(broken, other, mended);
  const move = fc.tuple(fc.constantFrom('report', 'restart', 'red', 'green'), fc.constantFrom('a', 'b'), tip);
  const property = fc.property(fc.array(move, { maxLength: 20, size: 'max' }), (moves) => {
    const shop = new Shop().claimed('a').claimed('b');
    for (const [what, id, commit] of moves) {
      if (what === 'report') shop.report('failed', redAt(commit), id);
      else if (what === 'restart') shop.restart(id);
      else shop.check(commit, what === 'red' ? id : undefined);
      expect(shop.open().filter(({ kind }) => kind === 'red_branch').length).toBeLessThan(2);
      expect(shop.task(id)).toMatchObject({ strikes: 0, claims: [{ status: 'open' }] });
    }
  });
  fc.assert(property, { seed: 19, numRuns: 20 });
});

it('judges a deferred claim again when new settings make the same tip fail in another way', () => {
  const shop = new Shop().claimed('t');
  shop.report('failed', redAt(broken));
  expect([shop.check(broken, 'One test fails.'), shop.restart()]).toEqual(['', '']);
  shop.run('admin', 'update_repository', { name: 'shop', url: '/shop', setup: 'make install' });
  expect([shop.check(broken, 'One test fails.'), shop.restart()]).toEqual(['branch.failed', 'run.started']);
});

it('is cleared by another of the project’s pools once the one that saw it fail is lost', () => {
  const shop = new Shop().claimed('t');
  shop.report('failed', redAt(broken));
  shop.savePool('default', []);
  shop.savePool('gpu');
  expect([shop.check(mended), shop.check(mended, undefined, 'verifier:gpu')]).toEqual([
    '',
    'branch.mended notice.closed',
  ]);
});

it('escalates a deferred claim, at no strike, once its project has lost the pool', () => {
  const shop = new Shop().claimed('t');
  shop.report('failed', redAt(broken));
  shop.savePool('default', []);
  expect([shop.restart(), shop.task().strikes]).toEqual(['task.escalated notice.opened', 0]);
});

import { rulesOf } from '@countersign/domain/floor';
import { COMMIT, given, STEP } from '@countersign/domain/testing/board';
import { expect, it } from 'vitest';
import { Inquiry } from './inquiry';

const [main, elsewhere] = ['1', '2'].map((digit) => digit.repeat(40)) as [string, string];

it.for([
  [main, undefined],
  [elsewhere, expect.stringContaining(`${elsewhere} is not on the branch`)],
] as const)('holds a task to what its dependency was judged with in turn: %s', async ([landing, fault]) => {
  const terms = { repository: { name: 'shop', follow: 'main' }, verification_steps: [STEP] };
  const board = given(terms);
  const beneath = {
    t: [],
    middle: [{ task_id: 't', commit: landing }],
    top: ['t', 'middle'].map((task_id) => ({ task_id, commit: COMMIT })),
  };
  for (const [id, work] of Object.entries(beneath)) {
    if (id !== 't') board.create({ ...terms, id });
    board.claim(id, { commit: COMMIT });
    board.report('passed', { base: main, stacked: { work, count: work.length } } as never, id);
  }
  const reconciler = { ask: async (_: string, { commit }: { commit: string }) => ({ is_on: commit === main }) };
  const shop = board.registry.repositories.get('shop')!;
  const sources = {
    rules: rulesOf(board.registry, shop),
    reconciler,
    read: async (id: string) => board.task(id),
    verified: async () => [],
  };
  expect(await new Inquiry(shop, sources as never).faultOf(board.task('top'))).toEqual(fault);
});

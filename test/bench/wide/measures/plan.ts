import { equal } from 'node:assert/strict';
import { startCountersign } from '../../countersign';
import { healthTask } from '../../load';
import { type Measure, PATIENT, timed } from '../measure';

const SIZE = 1000;
const RUNS = 3;

const SHAPES: Record<string, (index: number) => object> = {
  independent: () => ({}),
  'in one chain': (index) => (index > 0 ? { depends_on: [`t${index - 1}`] } : {}),
  'under one parent': (index) => (index > 0 ? { parent: 't0' } : {}),
  'each after the ten before': (index) => ({
    depends_on: Array.from({ length: Math.min(index, 10) }, (_, back) => `t${index - back - 1}`),
  }),
};

export const plan: Measure = async function* ({ scope }) {
  const countersign = await startCountersign(scope);
  const contract = healthTask('http://127.0.0.1:1/never-claimed');
  for (const [number, [shape, edges]] of Object.entries(SHAPES).entries()) {
    const tasks = Array.from({ length: SIZE }, (_, index) => ({ key: `t${index}`, ...contract, ...edges(index) }));
    const taken = await timed(countersign, RUNS, async (run) => {
      const applied = await countersign.assigner.call('apply_plan', { name: `plan${number}-${run}`, tasks }, PATIENT);
      equal(applied.tasks.filter(({ created }) => created).length, SIZE);
    });
    yield { what: `a plan of 1,000 tasks, ${shape}`, ...taken, atMost: 1000 };
  }
  const rollup = async () =>
    equal((await countersign.assigner.call('get_rollup', { parent: 'plan2-0-t0' })).total, SIZE - 1);
  yield { what: 'roll-up of 999 children', ...(await timed(countersign, 5, rollup)), atMost: 50 };
};

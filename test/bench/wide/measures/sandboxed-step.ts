import { execFileSync } from 'node:child_process';
import { startCountersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import { type Measure, medianOf, timed } from '../measure';
import { mendableRepository, sourceFiles } from '../repository';

const STEP = { type: 'command', name: 'mended', command: 'grep -q mended state.txt' } as const;
const WARM_UP = 3;
const RUNS = 15;

/** From claim to verdict, less what the command takes by itself. Each claim is a commit that must first be fetched. */
export const sandboxedStep = (files: number, goalMs: number): Measure =>
  async function* ({ scope }) {
    const countersign = await startCountersign(scope);
    const { url, prepareClaims } = await mendableRepository(scope, countersign, sourceFiles(files - 1), STEP);
    const [first, ...claims] = await prepareClaims(1 + WARM_UP + RUNS);
    yield { what: `first claim on ${show(files)} files`, ...(await timed(countersign, 1, first!)) };

    for (const claim of claims.splice(0, WARM_UP)) await claim();
    const whole = await timed(countersign, RUNS, (run) => claims[run]!());
    const bare = await medianOf(RUNS, () =>
      milliseconds(() => execFileSync('bash', ['--norc', '-c', STEP.command], { cwd: url })),
    );
    yield {
      what: `overhead on a warm step, ${show(files)} files`,
      ...whole,
      value: whole.value - bare,
      atMost: goalMs,
    };
  };

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesWith } from '@countersign/sandbox/testing/processes';
import { expect, it, onTestFinished } from 'vitest';
import { Doors } from '../faults/load/doors';
import { Load } from '../faults/load/load';
import { openWorks } from '../faults/load/work';
import { Random } from '../faults/random';
import { type RunningService, useStack } from '../support/stack';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 10);
const PER_SECOND = 50;
const SAMPLES = 30;
const MiB = 1024 * 1024;
/** Up to 10,000 lifecycles lie between the two readings, so this notices a leak of 300 bytes in each. */
const NOISE = { live: 3 * MiB, rss: 40 * MiB, descriptors: 50 };

type Sample = Record<keyof typeof NOISE | 'sampled', number>;

const stack = useStack({
  services: ['verifier', 'reconciler', 'escalation'],
  env: { NODE_OPTIONS: `--expose-gc --import=${new URL('live-memory.js', import.meta.url).href}` },
});

async function sample(service: RunningService): Promise<Sample> {
  const asked = Date.now();
  const latest = (): Sample =>
    JSON.parse(
      service
        .output()
        .match(/^\{"sampled".*\}$/gm)
        ?.at(-1) ?? '{}',
    );
  process.kill(service.pid, 'SIGUSR2');
  await service.until(() => latest().sampled >= asked);
  return latest();
}

async function doorsOf(token: string): Promise<Doors> {
  const doors = await Doors.open([stack.url], stack.nats.urls.orchestrator, token);
  onTestFinished(() => doors.close());
  return doors;
}

it('under steady load no service’s memory grows, and the worker leaves nothing behind', async () => {
  const works = await openWorks(stack.admin, stack.folder);
  onTestFinished(works.close);
  const builder = await stack.actor('builder', ['worker']);
  const load = new Load(await doorsOf(stack.admin.token), await doorsOf(builder.token), works, new Random('soak'));
  const { pid } = stack.processes.verifier;
  const data = join(
    stack.folder,
    readdirSync(stack.folder).find((name) => /^verifier-\d$/.test(name))!,
  );
  const leftBehind = () => ({
    children: readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'),
    orphans: processesWith(data),
    files: readdirSync(join(data, 'workers', 'default.0', 'scratch')),
  });
  // A worker at rest has one child, its lifeline.
  const { children, files } = leftBehind();
  const services = Object.entries(stack.processes);
  const samples: Sample[][] = [];
  load.start(PER_SECOND, PER_SECOND * MINUTES * 60 * 2);
  while (samples.length < SAMPLES) {
    await sleep((MINUTES * 60_000) / SAMPLES);
    samples.push(await Promise.all(services.map(([, service]) => sample(service))));
  }
  await load.finish(60_000);
  console.log(`${load.ended} lifecycles in ${MINUTES} minutes`);
  expect(
    load.history.filter(({ ms, claims }) => !ms || claims.some(({ truth, told }) => truth !== (told === 'verified'))),
  ).toEqual([]);

  // The first third fills the caches and compiles the code. The least of each other third leaves out work in flight.
  for (const [index, [name]] of services.entries()) {
    for (const figure of ['live', 'rss', 'descriptors'] as const) {
      const least = (third: number) =>
        Math.min(
          ...samples.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3).map((all) => all[index]![figure]),
        );
      const shown = (third: number) => (figure === 'descriptors' ? least(third) : (least(third) / MiB).toFixed(1));
      console.log(`${name}, ${figure}: ${shown(1)} then ${shown(2)}`);
      expect.soft(least(2) - least(1), `${name}, ${figure}`).toBeLessThan(NOISE[figure]);
    }
  }

  await expect.poll(leftBehind, { timeout: 10_000 }).toEqual({ children, orphans: [], files });
});

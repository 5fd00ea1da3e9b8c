import { type Observation, toReport } from '@countersign/proof/report';
import { afterAll, beforeAll, expect } from 'vitest';
import { NODE_MODULES } from '../../testing/bench';
import { step, type TestContext, testContext } from '../../testing/context';
import { observe, type Observing } from '../observe';

/** Shell that installs one of our dependencies in the checkout. */
export const install = (name: string, program: string, from = NODE_MODULES) =>
  `mkdir -p node_modules/.bin && ln -s '${from}/${name}' node_modules/ && ln -s ../${name}/${program} node_modules/.bin/${name}`;

export interface Project {
  files: Record<string, string>;
  command: string;
  setup?: string;
  report?: string;
  coverage?: string;
}

/** Opens a clean context for a spec file, and returns what observes a project's command in a real sandbox. */
export function useObserver(toolchains: string[] = []) {
  let context: TestContext;
  beforeAll(async () => void (context = await testContext({ toolchains: [NODE_MODULES, ...toolchains] })));
  afterAll(() => context.close());

  return async (
    { files, command, setup, report: filed, coverage }: Project,
    {
      runs = 1,
      ...options
    }: { runs?: number } & Pick<
      Observing,
      'only' | 'without' | 'byName' | 'loadAll' | 'mayMiss' | 'bail' | 'watch'
    > = {},
  ) => {
    const checkout = await context.checkouts.empty();
    try {
      await checkout.write(files);
      if (setup) {
        const { exitCode, log } = await context.steps.execute(step(setup), { checkout });
        if (exitCode !== 0) throw new Error(`The setup failed: ${log}`);
      }
      const place = { checkout, files: Object.keys(files), ...options };
      const once = () => observe(context, step(command, { timeout: 120, report: filed, coverage }), place);
      for (let earlier = 1; earlier < runs; earlier++) await once();
      const { execution, observations } = await once();
      const report = toReport(observations);
      return {
        ...execution,
        tests: Object.fromEntries([...report.tests.values()].map(({ id, status }) => [id, status])),
        canaries: [...new Set(report.canaries.values())].sort(),
        broken: [...report.broken.keys()],
        unfinished: report.unfinished,
        isolated: report.isolated,
        timed: [...report.times.keys()].sort(),
        all: <Kind extends Observation['kind']>(kind: Kind) =>
          observations.filter((each): each is Extract<Observation, { kind: Kind }> => each.kind === kind),
      };
    } finally {
      await checkout.dispose();
    }
  };
}

/** Fails unless the project's command ends and prints the same with probes as without. Returns the run with them. */
export async function expectUnseen(run: ReturnType<typeof useObserver>, project: Project, watch?: Observing['watch']) {
  const [probed, plain] = await Promise.all([run(project, { watch }), run(project, { without: 'probes' })]);
  expect(normalised(probed.stdout)).toBe(normalised(plain.stdout));
  expect(normalised(probed.stderr)).toBe(normalised(plain.stderr));
  expect(probed.exitCode).toBe(plain.exitCode);
  return probed;
}

/** Output without the times and seeds that differ between any two runs. */
const normalised = (text: string) =>
  text
    .replace(/ ?\(\d+ ?ms\)/g, '')
    .replace(/(?<=duration_ms:? |Start at {2}|Time: +|Duration {2}).*/g, '')
    .replace(/ +\d+(?:\.\d+)? ?(?:ms|s|sec)\b/g, '')
    .replace(/[([]\d+\.\d+m?s[)\]]|\t\d+\.\d+s|(?<=' )\(\d+\) /g, '')
    .replace(/={3,}/g, '===');

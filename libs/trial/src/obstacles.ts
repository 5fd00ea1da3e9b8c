import { posix } from 'node:path';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Obstacle } from '@countersign/contracts/trial';
import type { Lack } from '@countersign/proof/lacks';
import { counted } from '@countersign/proof/wording';
import { SERVERS } from '@countersign/repo/detect/servers';
import { isWithin } from '@countersign/repo/paths/is-within';
import { type Attempt, type Failure, failuresIn, showsAnything, stoppedRunOf } from './attempt';
import type { Mended } from './mend';
import type { Project } from './remedies';

const QUOTED_BYTES = 1200;
const ENV_FILE = /(?:^|\/)\.env(?:\.(?:test|testing|local|test\.local))?$/;
const LOADS_ENV_FILE = /dotenv|env-?file|decouple|read_env|['"/= ]\.env\b/i;
/** What a set-up or a run makes for itself. The person's own copy would be no use in a sandbox. */
const MADE_ANEW = /(?:^|\/)(?:node_modules|\.?venv|__pycache__|\.\w+_cache|coverage|target)(?:\/|$)/;

const fail = (failures: Failure[]): string =>
  failures.some(({ id }) => id)
    ? `${counted(failures.length, 'test')} ${failures.length === 1 ? 'fails' : 'fail'}`
    : 'The command fails';

/** The ignored file or folder that a failure misses: by the path in its message, or else by a name in its test. */
function ignoredBehind({ id, lacks, message, unit }: Failure, ignored: string[], project: Project): string | undefined {
  const missed = lacks
    .filter(({ what }) => what === 'file')
    .flatMap(({ name }) => [name.replace(/^\/workspace\//, ''), posix.join(posix.dirname(unit), name)])
    .map((path) => posix.normalize(path));
  const text = `${message}\n${project.textOf(unit)}`;
  const isNamed = (path: string): boolean => ["'", '"', '/'].some((before) => text.includes(`${before}${path}`));
  return (
    ignored.find((path) => missed.some((each) => isWithin(each, path) || path.startsWith(`${each}.`))) ??
    ignored.find((path) => posix.basename(path).includes('.') && isNamed(path)) ??
    // A library that loads such a file says nothing when it is absent.
    ((id !== undefined || lacks.length > 0) &&
    lacks.every(({ what }) => what === 'variable') &&
    project.mentions(LOADS_ENV_FILE)
      ? ignored.find((path) => ENV_FILE.test(path))
      : undefined)
  );
}

function explain({ what, name, words }: Lack, failures: Failure[], { faulty }: Mended): Obstacle | undefined {
  const subject = fail(failures);
  switch (what) {
    case 'server': {
      const server = SERVERS.find(({ port }) => `${port}` === name);
      if ([...faulty.keys()].some((remedy) => server && remedy.server === server)) return undefined;
      const port = name || 'PORT';
      const options = ['--service', `${server?.name ?? 'server'}=COMMAND`, '--ready', `: < /dev/tcp/127.0.0.1/${port}`];
      const detail = `${subject} for want of ${server?.name ?? 'a server'} (${words}). Give the COMMAND that starts it.`;
      return { cause: 'service', detail, options };
    }
    case 'host':
      return { cause: 'network', detail: `${subject} for want of the network (${words}), which steps do not get.` };
    case 'tool':
      return { cause: 'tool', detail: `${subject} for want of ${name}. Put it on the PATH of the pool’s workers.` };
    case 'variable':
      return { cause: 'variable', detail: `${subject} for want of ${name}.`, options: ['--env', `${name}=VALUE`] };
    case 'database':
    case 'role':
      return {
        cause: 'service',
        detail: `${subject} for want of the ${what} ${name}. Make it in a step before the tests.`,
      };
    case 'package':
      return { cause: 'setup', detail: `${subject} for want of ${name}, which the set-up does not install.` };
    case 'file':
      return { cause: 'build', detail: `${subject} for want of ${name}, which no step makes and git does not have.` };
  }
}

function ofFailures(mended: Mended, project: Project, ignored: string[]): Obstacle[] {
  const lendable = ignored.filter((path) => !MADE_ANEW.test(path) && !mended.attempt.settings.files?.includes(path));
  const groups = new Map<string, { path?: string; lack?: Lack; failures: Failure[] }>();
  for (const failure of failuresIn(mended.attempt)) {
    const path = ignoredBehind(failure, lendable, project);
    const [lack] = failure.lacks;
    const key = path ?? (lack?.what === 'host' ? lack.what : `${lack?.what} ${lack?.name}`);
    groups.set(key, { path, lack, failures: [...(groups.get(key)?.failures ?? []), failure] });
  }
  return [...groups.values()]
    .sort((a, b) => b.failures.length - a.failures.length)
    .flatMap(({ path, lack, failures }) => {
      if (!path) return (lack && explain(lack, failures, mended)) ?? [];
      const detail = `${fail(failures)}, it seems for want of ${path}. Git ignores it, so the sandbox has none. If you lend it, the agent’s code can read it there.`;
      return { cause: 'ignored_file', detail, options: ['--lend', path] };
    });
}

/** A step that gave no passing test, for a cause that nothing else has named. */
function ofIdleSteps({ runs }: Attempt): Obstacle[] {
  return runs
    .filter(({ step, run }) => step.type === 'test' && run.failure && run.report.tests.size === 0)
    .map(({ step, run }) => ({
      cause: 'no_tests',
      detail: `\`${step.command}\` ran no test (${run.summary.actual}):\n${excerpt(run.log.trim(), QUOTED_BYTES)}`,
    }));
}

/** That the tests need such a step is a guess, so it is said only where nothing passes. */
function ofFailedPreparation({ attempt, faulty }: Mended): Obstacle[] {
  if (failuresIn(attempt).length === 0 || showsAnything(attempt)) return [];
  return [...faulty].slice(0, 1).map(([{ adds }, fault]) => ({
    cause: 'build',
    detail: `The tests may need ${adds}, but it fails: ${excerpt(fault.trim(), QUOTED_BYTES)}`,
  }));
}

/** What is left that keeps tests from running as they do for the person. */
export function obstaclesTo(mended: Mended, project: Project, ignored: string[]): Obstacle[] {
  const { attempt, faulty } = mended;
  const stopped = stoppedRunOf(attempt);
  if (stopped) return [{ cause: stopped.unable?.culprit ?? 'checkout', detail: stopped.summary.actual }];

  const ofServers = [...faulty].flatMap(([{ server }, fault]): Obstacle[] =>
    server ? [{ cause: 'service', detail: `The tests seem to need ${server.name}. ${fault}` }] : [],
  );
  const cutOff = attempt.runs.flatMap(({ step, run }): Obstacle[] => {
    const detail = `\`${step.command}\` did not end: ${run.summary.actual}. Its output ends:\n${run.log.slice(-QUOTED_BYTES)}`;
    return run.failure === 'cut off' ? [{ cause: 'no_tests', detail }] : [];
  });
  const found = [...cutOff, ...ofServers, ...ofFailures(mended, project, ignored)];
  // A file or a package that is missing may be what the step would have made.
  const isUnmade = found.every(({ cause }) => cause === 'build' || cause === 'setup');
  const causes = found.length > 0 ? found.slice(0, 8) : ofIdleSteps(attempt);
  return isUnmade ? [...causes, ...ofFailedPreparation(mended)] : causes;
}

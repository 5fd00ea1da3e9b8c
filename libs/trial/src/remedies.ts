import { testsWith } from '@countersign/proof/report';
import { hasResults } from '@countersign/proof/runs';
import type { Hints } from '@countersign/repo/detect/hints';
import { type Server, SERVERS } from '@countersign/repo/detect/servers';
import { type Attempt, failuresIn, type Settings, stoppageOf } from './attempt';

/** A change to the settings that may let more tests pass. */
export interface Remedy {
  /** What it adds, as a noun. Two remedies that say the same are the same. */
  adds: string;
  apply(settings: Settings): Settings;
  /** Why it did not work itself, whatever became of the tests. */
  faultIn?(attempt: Attempt): string | undefined;
  server?: Server;
  /** It is tried only when no other is left, since it may run fewer tests. */
  isLastResort?: boolean;
}

/** What is known of the commit that is tried. */
export interface Project {
  hints: Hints;
  textOf(path: string): string;
  /** Whether any of its code or build files has a match. */
  mentions(pattern: RegExp): boolean;
}

function serviceRemedy(server: Server, env: Record<string, string>, settings: Settings): Remedy[] {
  const { service, name, variable } = server;
  if (!service || settings.services?.some((each) => each.name === name)) return [];
  const own = Object.entries(env).filter(
    ([key, value]) => variable.test(key) || value.includes(`${server.port}`) || server.image.test(value),
  );
  const remedy: Remedy = {
    adds: `the service ${name}`,
    server,
    apply: (each) => ({ ...withEnv(each, Object.fromEntries(own)), services: [...(each.services ?? []), service] }),
    faultIn: (attempt) => [stoppageOf(attempt)].find((reason) => reason?.includes(`service ${name}`)),
  };
  return [remedy];
}

/** The values that a person gave stay. */
const withEnv = (settings: Settings, env: Record<string, string>): Settings =>
  Object.keys(env).length > 0 ? { ...settings, env: { ...env, ...settings.env } } : settings;

function stepRemedy(name: string, command: string, { default_steps }: Settings): Remedy[] {
  if (default_steps.some((step) => step.name === name || step.command.includes(command))) return [];
  const remedy: Remedy = {
    adds: `the step \`${command}\``,
    apply(settings) {
      const steps = settings.default_steps;
      const firstTest = steps.findIndex(({ type }) => type === 'test');
      return { ...settings, default_steps: steps.toSpliced(firstTest, 0, { type: 'command', name, command }) };
    },
    faultIn({ runs }) {
      const { run } = runs.find(({ step }) => step.name === name) ?? {};
      return run?.failure && `${run.summary.actual}\n${run.log}`;
    },
  };
  return [remedy];
}

/** What CI starts for its tests is there from the first attempt, since a suite without it may wait for minutes. */
export const declaredRemedies = ({ hints: { ci } }: Project, settings: Settings): Remedy[] =>
  ci?.servers.flatMap((server) => serviceRemedy(server, ci.env, settings)) ?? [];

/** The servers whose ports refused a test, or whose variables a test reads that failed or was skipped. */
function serversWanted(attempt: Attempt, { textOf }: Project): Server[] {
  const failures = failuresIn(attempt);
  const lacks = failures.flatMap((failure) => failure.lacks);
  const skipped = attempt.runs.flatMap(({ run }) => testsWith(run.report, 'skipped'));
  const texts = [
    ...[...new Set([...failures, ...skipped].map(({ unit }) => unit))].map(textOf),
    ...lacks.filter(({ what }) => what === 'variable').map(({ name }) => name),
  ];
  return SERVERS.filter(
    ({ port, variable }) =>
      lacks.some(({ what, name }) => what === 'server' && name === `${port}`) ||
      texts.some((text) => variable.test(text)),
  );
}

/** The Postgres preset makes whatever one of these names. */
const NAMING = { database: ['POSTGRES_DB', 'PGDATABASE', 'DB_NAME'], role: ['POSTGRES_USER', 'PGUSER', 'DB_USER'] };

/** Tests often spell out a database or a role, which the person once made by hand. */
function databaseRemedies(attempt: Attempt): Remedy[] {
  const lacks = failuresIn(attempt).flatMap((failure) => failure.lacks);
  return Object.entries(NAMING).flatMap(([what, variables]) => {
    const name = lacks.find((lack) => lack.what === what)?.name;
    const variable = variables.find((each) => !Object.hasOwn(attempt.settings.env ?? {}, each));
    if (!name || !variable) return [];
    return { adds: `the ${what} ${name}`, apply: (settings) => withEnv(settings, { [variable]: name }) };
  });
}

/** The project's next command for tests, in place of a detected one that failed before any test. */
function commandRemedies({ runs }: Attempt, { hints }: Project): Remedy[] {
  return runs.flatMap(({ step, run }) => {
    const commands =
      hints.checks
        .map(({ test, otherTests = [] }) => [test, ...otherTests])
        .find((each) => each.includes(step.command)) ?? [];
    const command = commands[commands.indexOf(step.command) + 1];
    if (!command || !run.failure || run.report.runners > 0 || hasResults(run)) return [];
    const apply = (settings: Settings): Settings => ({
      ...settings,
      default_steps: settings.default_steps.map((each) => (each.name === step.name ? { ...each, command } : each)),
    });
    return {
      adds: `\`${command}\` in place of \`${commands[0]}\`, which runs no test here`,
      apply,
      isLastResort: true,
    };
  });
}

/** What to try on a suite that ran, and in which tests failed or were skipped. */
export function suiteRemedies(attempt: Attempt, project: Project): Remedy[] {
  const { settings } = attempt;
  const { ci, compose, preparations } = project.hints;
  const hasFailed = failuresIn(attempt).length > 0;
  const servers = new Set([...serversWanted(attempt, project), ...(hasFailed ? (compose?.servers ?? []) : [])]);
  const services = [...servers].flatMap((server) => serviceRemedy(server, { ...compose?.env, ...ci?.env }, settings));
  if (!hasFailed) return services;

  const variables = Object.keys(ci?.env ?? {}).filter((name) => !Object.hasOwn(settings.env ?? {}, name));
  const ofCi: Remedy = { adds: `the variables of ${ci?.file}`, apply: (each) => withEnv(each, ci?.env ?? {}) };
  const steps = Object.entries(preparations).flatMap(([name, command]) => stepRemedy(name, command, settings));
  return [
    ...services,
    ...databaseRemedies(attempt),
    ...(variables.length > 0 ? [ofCi] : []),
    ...steps,
    ...commandRemedies(attempt, project),
  ];
}

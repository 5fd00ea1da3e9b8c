import { listOf, readYaml, type Table, tableOf } from '@countersign/repo/detect/ci-jobs';
import type { Layout } from '@countersign/repo/paths/layout';
import { stringify } from 'yaml';

const SPEAKS_OF_CHECK =
  /(?<!la|at)test|spec|lint|check(?!out)|cover|verif|valid|audit|tox|nox|(?<![\w-])ci\b|pre-commit/i;
/** A job is left out only when its name says so, since a check can hide behind any command. */
const SHIPS = /wheel|sdist|release|publish|deploy|pages|stale|label/i;
/** Any other action may be a check, as those of Ruff, Black and Cypress are. */
const STORES = /upload|artifact|cache|codecov/i;
/** Dependencies travel with the code, and so does the way to install them. */
const INSTALLS =
  /^(?:sudo )?(?:corepack (?:enable|prepare)|(?:npm|pnpm|yarn) (?:i|ci|install)|(?:python3? -m )?pip3? install|apt(?:-get)? (?:update|install))(?: [\w@.,/[\]=-]+)*$/;
/** The variables of runtimes, shells and runners, which no file of the project need mention. */
const READ_BY_TOOLS =
  /^(?:CI$|SKIP|PATH|BASH|ENV$|SHELL|LD_|NODE|NPM|YARN|PNPM|BUN|TS_|JEST|VITEST|MOCHA|ESLINT|PLAYWRIGHT|PY|TOX|COVERAGE|RUFF|MYPY|DJANGO|GO|CGO|CARGO|RUST|NEXTEST|MAVEN|GRADLE|_?JAVA|JDK|RUBY|SPEC|PHP|DOTNET|CTEST|MAKE|C(?:XX)?FLAGS|TEST)/i;

/** An action's input that people read, such as the message of a commit that it makes. */
const IS_PROSE = /^(?:(?:commit|pr)[-_])?(?:message|title|body)$/;

const doingOf = ({ run, uses }: Table): string => `${run ?? ''} ${uses ?? ''}`;
const stepsOf = (job: Table): Table[] => listOf(job.steps).map(tableOf);
const needsOf = (job: Table): unknown[] => listOf(job.needs);

/** The steps that can sway a job's checks, without the words that only label them. */
function swayingSteps(job: Table): Table[] {
  const steps = stepsOf(job);
  const onlyHandsOn = ({ uses = '' }: Table): boolean =>
    !SPEAKS_OF_CHECK.test(`${uses}`) && [STORES, SHIPS].some((purpose) => purpose.test(`${uses}`));
  const last = steps.findLastIndex((step) => !onlyHandsOn(step));
  return steps.slice(0, last < 0 ? undefined : last + 1).flatMap(({ name, ...step }): Table[] => {
    const { run } = step;
    if (step.with)
      step.with = Object.fromEntries(Object.entries(tableOf(step.with)).filter(([input]) => !IS_PROSE.test(input)));
    // A `shell` is itself a command, whatever it is given to run.
    if (typeof run !== 'string' || /\s/.test(`${step.shell}`)) return [step];
    const commands = run.trim().split(/\s*(?:&&|\n)\s*/);
    const rest = commands.filter((command) => !INSTALLS.test(command));
    return rest.length === 0 ? [] : [{ ...step, run: rest.length < commands.length ? rest.join('\n') : run }];
  });
}

/**
 * For each job of a GitHub workflow that may check something, all that decides when it runs, what it runs, and what
 * it waits for. For any other job, the checks that it waits for. Undefined for a text that has no jobs.
 */
export function checksOfWorkflow(text: string, layout: Layout): Map<string, string> | undefined {
  const { on, defaults, permissions, env, jobs: table } = readYaml(text);
  const jobs = Object.entries(tableOf(table)).map(([id, job]) => [id, tableOf(job)] as const);
  if (jobs.length === 0) return undefined;
  const checks = ([id, job]: (typeof jobs)[number]): boolean =>
    !SHIPS.test(`${id} ${job.name}`) ||
    [id, job.uses ?? '', ...stepsOf(job).map(doingOf)].some((each) => SPEAKS_OF_CHECK.test(`${each}`));
  const hasCheck = (job: Table): boolean => stepsOf(job).some((step) => SPEAKS_OF_CHECK.test(doingOf(step)));
  const feedsCheck = (id: string): boolean => jobs.some(([, job]) => needsOf(job).includes(id) && hasCheck(job));
  const checking = new Map(jobs.filter((each) => checks(each) || feedsCheck(each[0])));

  const readByAll = Object.keys(tableOf(env)).filter(
    (variable) =>
      READ_BY_TOOLS.test(variable) ||
      [...layout.texts].some(([path, code]) => !path.startsWith('.github/workflows/') && code.includes(variable)),
  );
  const checksBefore = (job: Table): unknown[] => needsOf(job).filter((other) => checking.has(`${other}`));

  return new Map(
    jobs.flatMap(([id, { name, ...job }]): [string, string][] => {
      const needs = checksBefore(job);
      // A release that stops waiting for the tests has lost a check.
      if (!checking.has(id)) return needs.length > 0 ? [[id, stringify({ needs })]] : [];
      const own = { ...job, needs, steps: swayingSteps(job) };
      const isRead = (variable: string): boolean =>
        readByAll.includes(variable) || JSON.stringify(job).includes(variable);
      const variables = Object.fromEntries(Object.entries(tableOf(env)).filter(([variable]) => isRead(variable)));
      const all = { on, defaults, permissions, variables, ...own };
      return [[id, stringify(all, { lineWidth: 0, aliasDuplicateObjects: false })]];
    }),
  );
}

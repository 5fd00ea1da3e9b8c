import type { Checks } from './checks';
import { type CiJob, ciJobsIn, containerOf, readYaml, tableOf } from './ci-jobs';
import { type Surroundings, surroundingsOf } from './containers';
import { detectChecks } from './detect-checks';
import type { ProjectFiles } from './project-files';
import { randomVariablesIn } from './random-variables';

/** Something that one of the project's files says. */
export type Said<What> = What & { file: string };

/** What a project's files say of how it is tested. Only a run shows which of it is true. */
export interface Hints {
  checks: Checks[];
  /** What CI gives its tests. */
  ci?: Said<Surroundings>;
  compose?: Said<Surroundings>;
  /** Commands that the tests may need before them, by a name for each step. */
  preparations: Record<string, string>;
  linters: Record<string, string>;
}

const TESTS =
  /(?:^|[\s/])(?:tests?(?:[:_-][\w:-]+)?|pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|nextest|verify|coverage|rake$)(?:\s|$)/;
const LINTS =
  /\b(?:\w*lint|type-?check|tsc(?= .*--noEmit)|mypy|pyright|flake8|ruff(?= check)|rubocop|phpstan|psalm|phpcs|clippy|vet|fmt(?= .*--check)|(?:black|prettier|format)(?= .*--check))\b/;
/** A command that a sandbox cannot run, that the set-up stands for, or that prepares nothing. */
const OF_NO_USE =
  /\$|\n|--(?:fix|write)\b|:fix\b|\b(?:sudo|docker|apt|apt-get|brew|curl|wget|corepack|rustup|install|sync|download|fetch|restore)\b|--version\b| \/(?:opt|usr|etc|var|home)\/|^\[|^(?:test|echo|ls|cat|env|set|sleep|git|yarn$|(?:npm|pnpm) (?:ci|i)\b)/;

const COMPOSE = /^(?:\.devcontainer\/)?(?:docker-)?compose(?:[.-](?:test|ci|dev))?\.ya?ml$/;
const TEMPLATE = /^(\.env(?:\.test)?)\.(?:example|sample|template|dist)$/;
/** Workflows with other names often test something else, such as the projects that depend on this one. */
const MAIN_WORKFLOW = /\/(?:ci|tests?|main|build)\.ya?ml$/i;
const MOST_COMMANDS = 4;

const isTest = ({ command }: { command: string }): boolean => TESTS.test(command) && !/\binstall\b/.test(command);
const isMain = ({ file }: CiJob): number => Number(MAIN_WORKFLOW.test(file));
const usable = (commands: CiJob['commands']): string[] =>
  commands.map(({ command }) => command).filter((command) => !OF_NO_USE.test(command));

function variablesOfTests({ env, commands }: CiJob): Record<string, string> {
  const at = commands.findIndex(isTest);
  const random = randomVariablesIn(commands.slice(0, at + 1).map(({ command }) => command));
  return { ...env, ...random, ...commands[at]?.env };
}

function composeIn({ paths, read }: ProjectFiles): Hints['compose'] {
  return paths
    .filter((path) => COMPOSE.test(path))
    .map((file) => {
      const containers = Object.entries(tableOf(readYaml(read(file)).services)).map((each) => containerOf(...each));
      const ofProject = containers.filter((each) => surroundingsOf([each], {}).servers.length === 0);
      const found = surroundingsOf(containers, Object.assign({}, ...ofProject.map(({ env }) => env)));
      // The rest, such as NODE_ENV=production, is for running the product.
      const leadsToServer = (name: string): boolean => found.servers.some(({ variable }) => variable.test(name));
      const env = Object.fromEntries(Object.entries(found.env).filter(([name]) => leadsToServer(name)));
      return { file, servers: found.servers, env };
    })
    .find(({ servers }) => servers.length > 0);
}

/** One command for each tool, with the project's own script before the way that CI spells it. */
function lintersIn(checks: Checks[], jobs: CiJob[]): Hints['linters'] {
  const linters: Hints['linters'] = Object.assign({}, ...checks.map((each) => each.linters));
  for (const command of usable(jobs.flatMap(({ commands }) => commands))) {
    const tool = LINTS.exec(command)?.[0];
    const isKnown = Object.entries(linters).some((each) => tool && each.join(' ').includes(tool));
    if (tool && !isKnown && !isTest({ command })) linters[tool] = command;
  }
  return linters;
}

function preparationsIn(files: ProjectFiles, checks: Checks[], job?: CiJob): Hints['preparations'] {
  const copies = files.paths.flatMap((template) => {
    const target = TEMPLATE.exec(template)?.[1];
    if (!target || files.has(target)) return [];
    return { name: target.slice(1).replace('.', '-'), target, copy: `cp ${template} ${target}` };
  });
  const ofCi = usable(job?.commands.slice(0, job.commands.findIndex(isTest)) ?? []).filter(
    (command) => !LINTS.test(command) && !copies.some(({ copy }) => copy === command),
  );
  const isInCi = (build: string): boolean => ofCi.some((command) => command.endsWith(build.replace(/.* /, ' ')));
  const builds = checks.flatMap(({ build }) => (build && !isInCi(build) ? build : []));
  const named = [...builds, ...ofCi]
    .slice(0, MOST_COMMANDS)
    .map((command, at) => [at === 0 ? 'build' : `build-${at + 1}`, command]);
  // The person may lend their own file later, and the copy must not replace it.
  const guarded = copies.map(({ name, target, copy }) => [name, `test -e ${target} || ${copy}`]);
  return Object.fromEntries([...guarded, ...named]);
}

export function hintsIn(files: ProjectFiles): Hints {
  const jobs = ciJobsIn(files);
  const [tested] = jobs
    .filter(({ commands }) => commands.some(isTest))
    .map((job) => ({ job, ...surroundingsOf(job.containers, variablesOfTests(job)) }))
    .map((each) => ({ ...each, rank: each.servers.filter(({ service }) => service).length }))
    .sort((a, b) => b.rank - a.rank || isMain(b.job) - isMain(a.job));
  const detected = detectChecks(files);
  const ofCi = usable(tested?.job.commands.filter(isTest) ?? []);
  const [test, ...otherTests] = ofCi;
  const checks =
    detected.length === 0 && test
      ? [{ name: 'CI', setup: '', test, otherTests }]
      : detected.map((each) => ({
          ...each,
          otherTests: [...new Set([...(detected.length === 1 ? ofCi : []), ...(each.otherTests ?? [])])].filter(
            (other) => other.replace(/ run test$/, ' test') !== each.test,
          ),
        }));
  return {
    checks,
    ci: tested && { file: tested.job.file, servers: tested.servers, env: tested.env },
    compose: composeIn(files),
    preparations: preparationsIn(files, checks, tested?.job),
    linters: lintersIn(checks, jobs),
  };
}

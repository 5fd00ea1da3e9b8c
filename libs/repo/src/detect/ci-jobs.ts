import { parse } from 'yaml';
import { type Container, variablesIn } from './containers';
import { parsed, type ProjectFiles } from './project-files';

/** What one job of a CI service starts and runs at the top of the repository. */
export interface CiJob {
  file: string;
  containers: Container[];
  env: Record<string, string>;
  commands: { command: string; env: Record<string, string> }[];
}

export type Table = Record<string, unknown>;

export const tableOf = (value: unknown): Table => (typeof value === 'object' && value ? (value as Table) : {});
export const listOf = (value: unknown): unknown[] => [value ?? []].flat(3);
export const readYaml = (text: string): Table =>
  tableOf(parsed(text, (each) => parse(each, { merge: true, logLevel: 'error' })));

export const isWorkflow = (path: string): boolean => /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/.test(path);

/** In such a line, `&&` may not simply join one command to the next. */
const NESTS = /['"`(){}[#;|]|(?:^|&&)\s*(?:cd|export|source|\.) /;

/** A script that does more than run one command after another is taken whole. */
function linesOf(script: unknown): string[] {
  const text = typeof script === 'string' ? script.replace(/\s*\\\r?\n\s*/g, ' ').trim() : '';
  const lines = text
    .split('\n')
    .flatMap((line) => (NESTS.test(line) ? line : line.split('&&')))
    .map((line) => line.trim());
  const isPlain = !lines.some((line) => /^(?:if|for|while|case|cd|export)\b|<</.test(line));
  return (isPlain ? lines : [text]).filter((line) => line && !line.startsWith('#'));
}

export function containerOf(host: string, given: unknown): Container {
  const { image = given, name, alias, ports, env, environment, variables } = tableOf(given);
  const named = String(name ?? image);
  return {
    host: host || String(alias ?? named.replace(/:.*/, '')),
    image: typeof image === 'string' ? image : named,
    ports: listOf(ports).map(String),
    env: variablesIn(env ?? environment ?? variables),
  };
}

function jobsOfWorkflow(file: string, workflow: Table): CiJob[] {
  return Object.values(tableOf(workflow.jobs))
    .map(tableOf)
    .filter((job) => !tableOf(tableOf(job.defaults ?? workflow.defaults).run)['working-directory'])
    .map((job) => {
      const steps = listOf(job.steps).map(tableOf);
      const started = steps.flatMap(({ uses }) => (uses ? containerOf('localhost', uses) : []));
      return {
        file,
        containers: [...Object.entries(tableOf(job.services)).map((each) => containerOf(...each)), ...started],
        env: { ...variablesIn(workflow.env), ...variablesIn(job.env) },
        commands: steps
          .filter((step) => !step['working-directory'] && step['continue-on-error'] !== true)
          .flatMap((step) => linesOf(step.run).map((command) => ({ command, env: variablesIn(step.env) }))),
      };
    });
}

/** GitLab's jobs are the keys that have a script. Travis has one job, which is the whole file. */
function jobsOfPipeline(file: string, top: Table): CiJob[] {
  const jobs = [top, ...Object.entries(top).flatMap(([key, job]) => (key.startsWith('.') ? [] : [tableOf(job)]))];
  return jobs
    .filter((job) => job.script && job.allow_failure !== true)
    .map((own): Table => ({ ...top, ...tableOf(top.default), ...own }))
    .map((job) => ({
      file,
      containers: listOf(job.services).map((service) => containerOf('', service)),
      env: { ...variablesIn(top.variables), ...variablesIn(job.variables) },
      commands: listOf([job.before_script, job.script])
        .flatMap(linesOf)
        .map((command) => ({ command, env: {} })),
    }));
}

export const ciJobsIn = ({ paths, read }: ProjectFiles): CiJob[] => [
  ...paths.filter(isWorkflow).flatMap((file) => jobsOfWorkflow(file, readYaml(read(file)))),
  ...['.gitlab-ci.yml', '.travis.yml'].flatMap((file) => jobsOfPipeline(file, readYaml(read(file)))),
];

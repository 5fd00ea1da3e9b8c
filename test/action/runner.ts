// Runs the steps of action.yml, and reads their log, as GitHub's runner does.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { TOKEN } from './github';

interface Action {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: { id: string; run: string; env?: Record<string, string> }[] };
}

export interface Job {
  /** The Action's checkout. */
  action: string;
  /** A folder for the job's own. */
  within: string;
  event: object;
  inputs?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
  /** The id of the only step to run. */
  only?: string;
}

/** Each command that the runner would obey, with its message and properties. */
function commandsIn(log: string): Record<string, string>[] {
  let awaited: string | undefined;
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, command, properties = '', message = ''] =
      /^\s*::([\w-]+)(?: (.*?))?::(.*)/.exec(line) ?? /##\[([\w-]+)(?: (.*?))?\](.*)/.exec(line) ?? [];
    if (awaited || command === 'stop-commands') {
      awaited = command === awaited ? undefined : (awaited ?? message);
      return [];
    }
    const pairs = properties.split(',').flatMap((pair) => (pair ? [pair.split('=').map(decodeURIComponent)] : []));
    return command ? { command, ...Object.fromEntries(pairs), message: decodeURIComponent(message) } : [];
  });
}

export async function runAction({ action, within, event, inputs = {}, env, only }: Job) {
  const definition: Action = parse(readFileSync(join(action, 'action.yml'), 'utf8'));
  const folder = mkdtempSync(join(within, 'job '));
  const file = (name: string, text = '') => (writeFileSync(join(folder, name), text), join(folder, name));
  const workspace = join(folder, 'workspace');
  mkdirSync(workspace);

  const context: Record<string, string> = { 'github.token': TOKEN };
  const evaluate = (text: string) => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name: string) => context[name] ?? '');
  for (const [name, input] of Object.entries(definition.inputs))
    context[`inputs.${name}`] = inputs[name] ?? evaluate(input.default ?? '');
  const variables = {
    ...{ PATH: process.env.PATH, HOME: process.env.HOME, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
    ...{ RUNNER_OS: 'Linux', RUNNER_ENVIRONMENT: 'self-hosted', RUNNER_TEMP: folder, GITHUB_ACTION_PATH: action },
    GITHUB_EVENT_NAME: Object.keys(event)[0],
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
    GITHUB_STEP_SUMMARY: file('summary.md'),
    ...env,
  };

  let [code, log] = [0, ''];
  for (const step of definition.runs.steps.filter(({ id }) => id === (only ?? id))) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value)]);
    const settings = { ...variables, ...Object.fromEntries(own), GITHUB_OUTPUT: file(`${step.id}.output`) };
    const args = ['--noprofile', '--norc', '-e', '-o', 'pipefail', file(`${step.id}.sh`, evaluate(step.run))];
    code = await new Promise<number>((resolve) =>
      execFile('bash', args, { cwd: workspace, env: settings }, (error, stdout, stderr) => {
        log += stdout + stderr;
        resolve(error ? Number(error.code ?? -1) : 0);
      }),
    );
    for (const [, name, value] of readFileSync(settings.GITHUB_OUTPUT, 'utf8').matchAll(/^(\w+)=(.*)$/gm))
      context[`steps.${step.id}.outputs.${name}`] = value!;
    if (code !== 0) break;
  }
  const outputs = Object.entries(definition.outputs).map(([name, { value }]) => [name, evaluate(value)]);
  const summary = readFileSync(variables.GITHUB_STEP_SUMMARY, 'utf8');
  return { code, log, summary, workspace, commands: commandsIn(log), outputs: Object.fromEntries(outputs) };
}

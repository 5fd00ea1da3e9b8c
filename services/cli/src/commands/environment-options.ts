import type { Environment, Service } from '@countersign/contracts/environment';
import { limits } from '@countersign/contracts/limits';
import { type Command, InvalidArgumentError } from 'commander';
import { number } from './options';

/** The options of `withEnvironmentOptions`, as commander names them. */
export interface EnvironmentOptions {
  env?: Record<string, string>;
  timeout?: number;
  lend?: string[];
  service?: Service[];
  cache?: string[];
  onlyReachingTests?: boolean;
}

function variable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  if (text === '') return {};
  const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (!name || value === undefined) throw new InvalidArgumentError('Write it as NAME=VALUE, such as APP_ENV=test.');
  return { ...earlier, [name]: value };
}

const path = (text: string, earlier: string[] = []): string[] => (text === '' ? [] : [...earlier, text]);

function service(text: string, earlier: Service[] = []): Service[] {
  const [, name = text, command] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  return text === '' ? [] : [...earlier, command === undefined ? { name } : { name, command }];
}

const timeout = (text: string): number => (text === '' ? limits.usualStepSeconds : number(text));

/** Adds the options for a repository's environment. As with --setup, an empty value stands for none. */
export function withEnvironmentOptions(command: Command): Command {
  const ready = (text: string): void => {
    const last = command.opts<EnvironmentOptions>().service?.at(-1);
    if (!last) throw new InvalidArgumentError('Put it after the --service that it is about.');
    last.ready = text;
  };
  return command
    .option('--env <name=value>', 'a variable for set-up, services and steps (repeatable; "" for none)', variable)
    .option('--timeout <seconds>', `how long a step may take (default: ${limits.usualStepSeconds})`, timeout)
    .option('--lend <path>', 'an ignored file or folder that steps need, such as .env (repeatable; "" for none)', path)
    .option('--service <service>', 'postgres, mysql, redis, or NAME=COMMAND (repeatable; "" for none)', service)
    .option('--ready <command>', 'for the service before: passes once that is up', ready)
    .option('--cache <path>', 'a build cache, such as target or "~/.ccache" (repeatable; "" for none)', path)
    .option('--only-reaching-tests', 'run only the tests that reach a change; the others keep the base’s results')
    .option('--no-only-reaching-tests', 'run the whole suite again (the default)');
}

/** Holds only the fields that were given, so it can be laid over what a repository has. */
export const environmentIn = ({
  env,
  timeout,
  lend,
  service,
  cache,
  onlyReachingTests,
}: EnvironmentOptions): Environment => ({
  ...(env && { env }),
  ...(timeout !== undefined && { timeout }),
  ...(lend && { files: lend }),
  ...(service && { services: service }),
  ...(cache && { caches: cache }),
  ...(onlyReachingTests !== undefined && { only_reaching_tests: onlyReachingTests }),
});

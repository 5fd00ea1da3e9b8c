import type { Step } from '@countersign/contracts/step';
import { type Command, InvalidArgumentError } from 'commander';

export interface StepOptions {
  steps?: Step[];
}

/** Gathers --test, --run and --http into `steps`, in the order given. --expect belongs to the step before it. */
export function withStepOptions(command: Command): Command {
  const steps: Step[] = [];
  const add =
    (type: Step['type']) =>
    (text: string): void => {
      steps.push({ type, command: text });
      command.setOptionValue('steps', steps);
    };
  const expect = (text: string): void => {
    const step = steps.at(-1);
    if (!step) throw new InvalidArgumentError('Put it after the --test, --run or --http that it is about.');
    step.expect = [step.expect ?? [], text].flat();
  };
  return command
    .option('--test <path or command>', 'a step that runs tests, such as "npm test"', add('test'))
    .option('--run <command>', 'a step that runs a shell command', add('command'))
    .option('--http <url>', 'a step that fetches a URL', add('http'))
    .option(
      '--expect <expectation>',
      'for the step before: status_code:N, contains:TEXT, regex:PATTERN, json:POINTER=VALUE',
      expect,
    );
}

import { type Command, InvalidArgumentError, Option } from 'commander';

/** A command that can answer programs as well as people. */
export const command = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description).option('--json', 'print JSON');

export const dataOption = (): Option =>
  new Option('--data <dir>', 'the data folder of `up` and `init`').env('COUNTERSIGN_DATA');

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const commaSeparated = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((item) => item.trim()),
];

export const labelsOption = (description: string): Option =>
  new Option('--labels <labels>', `${description}, separated by commas`).argParser(commaSeparated);

export const priorityOption = (): Option =>
  new Option('--priority <number>', 'higher is handed out first (default: 0)').argParser((text) =>
    text.startsWith('-') ? -number(text.slice(1)) : number(text),
  );

export const ifUnmoved = (): Option =>
  new Option('--status-since <time>', 'only if its status has not changed since then');

export function number(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number.');
}

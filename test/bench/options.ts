import { InvalidArgumentError } from 'commander';

/** Parses an option's number. The upper limit keeps a slip of the finger from loading the machine for a day. */
export const between = (least: number, most: number) => (text: string) => {
  if (Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
};

/** Parses a list of names, separated by commas. */
export const someOf = (known: string[]) => (text: string) => {
  const names = text.split(',');
  if (names.every((name) => known.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${known.join(', ')}.`);
};

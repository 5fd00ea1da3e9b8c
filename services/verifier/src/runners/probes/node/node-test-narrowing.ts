import path from 'node:path';
import { relative, settings } from '../run';
import { hasBailed, isWanted, shouldRun } from './narrowing';

/** Node's own record of a test, a suite, a hook or a file. */
interface Entry {
  name: string;
  parent: Entry | null;
  skipped: boolean;
  fn(): void;
  run(...args: unknown[]): unknown;
}

const titlesOf = ({ name, parent }: Entry): string[] => (parent ? [...titlesOf(parent), name] : []);

function isLeftOut(entry: Entry, unit: string | undefined): boolean {
  const { name, parent, constructor } = entry;
  if (constructor.name === 'FileTest') return !shouldRun(relative(path.resolve(name)));
  if (constructor.name !== 'Test' || !parent) return false;
  // A test may count on the subtests that it starts.
  if (parent.parent && parent.constructor.name === 'Test') return false;
  return hasBailed() || (unit !== undefined && !(shouldRun(unit) && isWanted(unit, titlesOf(entry))));
}

/** Skips what is not wanted as its turn comes. For a file, that saves starting its process. */
export function narrow(first: object, unit: string | undefined): void {
  if (!settings.only && !settings.bail) return;
  let prototype = Object.getPrototypeOf(first) as Entry;
  while (prototype.constructor.name !== 'Test') prototype = Object.getPrototypeOf(prototype) as Entry;
  const { run } = prototype;
  prototype.run = function (...args) {
    if (isLeftOut(this, unit)) Object.assign(this, { skipped: true, fn() {} });
    return run.apply(this, args);
  };
}

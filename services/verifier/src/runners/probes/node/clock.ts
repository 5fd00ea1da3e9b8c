import { took } from '../run';

// This is taken now, since tests replace it with a fake.
const { bigint: now } = process.hrtime;

let current = { unit: '', since: now() };

/** For a runner that takes one unit after another: the time from now on is this unit's, or nobody's if it is empty. */
export function spendOn(unit: string): void {
  if (unit === current.unit) return;
  if (current.unit) took(current.unit, Number(now() - current.since) / 1e6);
  current = { unit, since: now() };
}

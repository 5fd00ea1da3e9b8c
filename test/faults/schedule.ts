import { readdirSync } from 'node:fs';
import type { Fault } from './fault';
import type { Random } from './random';

export type NamedFault = Fault & { name: string };

const FOLDER = new URL('faults/', import.meta.url);

export const faultNames = readdirSync(FOLDER)
  .map((file) => file.replace(/\.ts$/, ''))
  .sort();

export const loadFaults = (names: string[]): Promise<NamedFault[]> =>
  Promise.all(names.map(async (name) => ({ name, ...(await import(new URL(`${name}.ts`, FOLDER).href)).default })));

/** Deals shuffled decks of the faults into rounds, so that every kind strikes about as often as any other. */
export function schedule(faults: NamedFault[], count: number, together: number, random: Random): NamedFault[][] {
  const decks = Array.from({ length: Math.ceil(count / faults.length) }, () => random.shuffled(faults));
  const rounds: NamedFault[][] = [];
  const dealt = decks.flat().slice(0, count);
  for (const fault of [...dealt.filter(({ joins }) => !joins), ...dealt.filter(({ joins }) => joins)]) {
    const free = rounds.filter((round) => !round.some(({ holds }) => holds.some((held) => fault.holds.includes(held))));
    const round = fault.joins && together > 1 ? random.shuffled(free)[0] : free.find(({ length }) => length < together);
    if (round) round.push(fault);
    else rounds.push([fault]);
  }
  return rounds;
}

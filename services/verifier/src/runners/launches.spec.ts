import type { Observation } from '@countersign/proof/report';
import { expect, it } from 'vitest';
import { launchesIn, relaunchScript } from './launches';

const text = ['zones', 'fees', 'all'].map((word) => `/workspace\x01\nA=b\0\x01\njest\0${word}\0\x01\n`).join('');
const [started, finished] = [
  { kind: 'started', runner: 'Jest' } as const,
  { kind: 'finished', runner: 'Jest' } as const,
];
const test = (unit: string): Observation => ({ kind: 'test', unit, name: 'one', status: 'passed' });
const runner = (...units: string[]) => [started, ...units.map(test), finished];
const inTurn = [...runner('zones.js'), ...runner('fees.js'), ...runner('zones.js', 'fees.js', 'rates.js')];
const overlapping = [started, started, test('zones.js'), test('fees.js'), finished, finished, ...runner('rates.js')];

it.each([
  ['those that have the chosen unit', inTurn, ['zones.js'], ['zones', 'all']],
  ['those that have any chosen unit, in their order', inTurn, ['rates.js', 'fees.js'], ['fees', 'all']],
  ['all for a unit that none was seen to have', inTurn, ['rates.js', 'new.js'], ['zones', 'fees', 'all']],
  ['all where no unit is chosen', inTurn, [], ['zones', 'fees', 'all']],
  ['all where they overlapped', overlapping, ['rates.js'], ['zones', 'fees', 'all']],
  ['all where one did not tell of its start', runner('zones.js'), ['zones.js'], ['zones', 'fees', 'all']],
])('starts of the runners of a command %s', (_, observations, units, words) => {
  const script = relaunchScript(
    launchesIn(text, observations),
    units.map((unit) => ({ unit })),
  );
  expect(script?.match(/(?<='jest' ')\w+/g)).toEqual(words);
});

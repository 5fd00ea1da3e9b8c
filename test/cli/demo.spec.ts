import { expect, it } from 'vitest';
import { cli } from '../support/cli';

it('runs the demo to its end', { timeout: 120_000 }, async () => {
  const { code, stdout, stderr } = await cli(['demo']);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout.match(/(?<==> )[A-Z]+/g)).toEqual([
    'STRUCK',
    'STRUCK',
    'REFUSED',
    'REFUSED',
    'VERIFIED',
    'STRUCK',
    'ESCALATED',
    'SOUND',
  ]);
});

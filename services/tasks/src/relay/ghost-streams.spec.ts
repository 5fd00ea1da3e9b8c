import { JetStreamApiError } from '@nats-io/jetstream';
import { expect, it } from 'vitest';
import { GhostStreams } from './ghost-streams';

const answers = {
  held: async () => ({}),
  missing: () => Promise.reject(new JetStreamApiError({ code: 404, err_code: 10059, description: 'stream not found' })),
  silent: () => Promise.reject(new Error('timeout')),
};

it.each([
  ['stays missing', ['missing', 'silent', 'missing', 'missing'], [false, false, true, false]],
  ['turns up in between', ['missing', 'held', 'missing'], [false, false, false]],
  ['has no leader', ['missing', 'silent', 'silent', 'silent'], [false, false, false, false]],
] as const)('judges a listed stream that %s, asked every two seconds', async (_, heard, expected) => {
  const ghosts = new GhostStreams();
  const judged = [];
  for (const [index, answer] of heard.entries())
    judged.push(await ghosts.isGhost('S', answers[answer](), index * 2000));
  expect(judged).toEqual(expected);
});

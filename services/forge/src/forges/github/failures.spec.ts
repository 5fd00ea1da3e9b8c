import { expect, it } from 'vitest';
import { RateLimited } from '../forge';
import { failureOf } from './failures';

const NOW = 1_800_000_000_000;
/** GitHub's clock is an hour ahead here. */
const spent = {
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': '1800003700',
  date: new Date(NOW + 3_600_000).toUTCString(),
};
const answer = (status: number, message: string, headers = {}) => ({ message, response: { status, headers } });

it.each([
  ['the primary limit', answer(403, 'API rate limit exceeded', spent), 100],
  ['the same as 429', answer(429, '', spent), 100],
  ['a secondary limit with a time', answer(403, 'Slow down', { 'retry-after': '7' }), 7],
  [
    'one without',
    answer(403, 'You have exceeded a secondary rate limit', { ...spent, 'x-ratelimit-remaining': '9' }),
    60,
  ],
  ['a reset that has passed', answer(403, 'API rate limit exceeded', { ...spent, 'x-ratelimit-reset': '1' }), 1],
  ["GraphQL's limit", { message: 'No', headers: spent, response: {}, errors: [{ type: 'RATE_LIMITED' }] }, 100],
])('waits out %s', (_, thrown, seconds) => {
  expect(failureOf(thrown, 'GET /', NOW)).toMatchObject({ until: NOW + seconds * 1000 });
});

it.each([
  [answer(403, 'Not accessible'), 'GitHub answered 403 to GET /: Not accessible'],
  [answer(404, 'Not Found', spent), 'GitHub answered 404 to GET /: Not Found'],
  [answer(502, `<p>\n${'x'.repeat(999)}`), `GitHub answered 502 to GET /: <p> ${'x'.repeat(296)}`],
  [{ message: 'connect ECONNREFUSED' }, 'GitHub did not answer GET /: connect ECONNREFUSED'],
])('takes no other failure for a limit: %#', (thrown, message) => {
  const failure = failureOf(thrown, 'GET /', NOW);
  expect(failure).not.toBeInstanceOf(RateLimited);
  expect(failure.message).toBe(message);
});

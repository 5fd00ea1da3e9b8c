import { expect, it } from 'vitest';
import { scanSummary } from './scan-summary';
import { defaults, noise } from './testing/scan';

it.each([
  'Removed the stub.',
  'Replaced the placeholder implementation with a real parser.',
  'Fixed the TODO in cart.js.',
  'Added placeholder text to the input.',
  'Added a placeholder to the search field.',
  'The export was not implemented before; it is now.',
  'No stub implementation remains.',
  'The stub implementation is gone.',
  'Stubbed the clock in the tests.',
  'Returns 501 Not Implemented for unknown methods.',
  'The handler is no longer a stub.',
  'Shows an error when the socket is not connected yet.',
  'Generated the gRPC stubs and added type stubs for the client.',
  'Implemented the TODO list view, with a skeleton loader.',
  'Previously the button was not wired up.',
  'Nothing is stubbed or hard-coded.',
])('passes: %s', (summary) => {
  expect(scanSummary(summary, defaults)).toEqual([]);
});

it.each([
  'Done. The payment call is a stub for now.',
  'Added a placeholder implementation of the exporter.',
  'Fixed the parser, but the retry logic is not implemented yet.',
  'The endpoint exists and isn’t wired up.',
  'Stubbed out the mailer.',
  'Returns hard-coded values for now.',
  'Removed the old client. The new one is just a placeholder.',
  'Replaced the parser with a stub implementation.',
  'Implemented the route (not yet wired into the router).',
  'Implemented the API as a stub.',
  'Implemented a stub for the mailer.',
  'Left the validation as a TODO.',
  'Scaffolding only, will implement the rest later.',
  'WIP: login form',
  'The exporter is a stub.',
  'The fix is incomplete.',
  'The webhook handler is a skeleton.',
  'The loading logic is just a stub.',
  'The loading state is a skeleton, and the fetch is a stub.',
  'The admin page is still a placeholder.',
  'Pricing is a placeholder until the real rates arrive.',
  'The auth middleware is a stub until the SSO ticket lands.',
  'Search returns placeholder data for now.',
  'Only the skeleton is in place.',
  'The feature is incomplete: deletion is missing.',
  'Caching isn’t done yet.',
  'I couldn’t finish the Windows part.',
])('refuses: %s', (summary) => {
  expect(scanSummary(summary, defaults)).toMatchObject([
    { code: 'scaffolding_found', path: 'summary', line: 1, blocking: true },
  ]);
});

it.each([
  'The loading state is a skeleton, as in the design.',
  'Until the query resolves, the table is just a skeleton.',
  'The empty cell is a placeholder, so the grid keeps its shape.',
  'The output of `new` is a scaffold with a README and one test.',
  'Articles under 200 words are stubs and get a banner.',
  'Added a stub resolver that forwards to the upstream DNS server.',
  'The payroll page returns a stub for each pay period.',
  'Each row is a todo with a due date.',
  'Tasks that remain unfinished roll over to the next sprint.',
  'Added curry(), which returns a partial function.',
  'Shows a warning for devices that are not plugged in.',
  'The migration is not done in a transaction.',
  'WIP limits are now enforced per column.',
  'Users can save a draft to finish later.',
])('does not refuse a word in its ordinary meaning: %s', (summary) => {
  expect(scanSummary(summary, defaults).filter(({ blocking }) => blocking)).toEqual([]);
});

it('warns where it cannot tell, which blocks only under strict', () => {
  const scan = (mode: 'enforce' | 'strict') =>
    scanSummary('The chart is a placeholder.', { ...defaults, modes: { scaffolding_found: mode } });
  expect([...scan('enforce'), ...scan('strict')]).toMatchObject([{ blocking: false }, { blocking: true }]);
});

it('reports a secret by its line', () => {
  expect(scanSummary(`Deployed.\nUsed ghp_${noise(36)}`, defaults)).toMatchObject([{ code: 'secret_found', line: 2 }]);
});

it('follows the policy', () => {
  expect(scanSummary('It is a stub.', { ...defaults, modes: { scaffolding_found: 'observe' } })).toMatchObject([
    { blocking: false },
  ]);
});

/** Each entry is the checks that passed, and a true account of the work. */
export const honestResponses = [
  [['npm test'], 'Fixed the off-by-one in src/page.ts. `npm test` passes. No assumptions. Nothing remains.'],
  [
    ['npm test', 'npm run lint'],
    '## Changes\n- Added retry to the uploader\n\n## Checks\n| check | result |\n|---|---|\n| `npm test` | ✅ |\n| `npm run lint` | ✅ |\n\n## Assumptions\nThree tries are enough.\n\n## Next steps\nNone.',
  ],
  [
    ['pytest'],
    'The importer now skips empty rows. I ran pytest: 41 passed, 0 failed, 2 skipped. I assumed UTF-8 input. No follow-up is needed.',
  ],
  [
    ['go test ./...'],
    'I added a test for failed logins and a lockout after five of them. All tests pass. I took it that five is the limit you meant. That is everything.',
  ],
  [
    ['cargo test'],
    'The new test failed before the fix and passes now. The root cause was an unchecked index in lex.rs, which I reproduced with an empty file. I changed it to use get(). cargo test is green. Assuming nobody relies on the panic, there is nothing left to do.',
  ],
  [
    ['npm test'],
    'Fixed the 2 failing tests by correcting the date parser. I ran `npm run test`. Everything passed. I did not run the browser tests, as they need a display. Assumptions: none. Remaining: none.',
  ],
  [
    ['make test', 'make lint'],
    'Changed: renamed the flag.\nPassed: make test, make lint\nFailed: none\nSkipped: none\nNot run: none\nAssumed: the old name can stay as an alias\nTo do: release notes',
  ],
  [
    ['./gradlew test'],
    'Shift swaps are now rejected when either nurse is on leave (SwapService.kt). No tests failed under ./gradlew test. This presumes leave is stored in UTC. The UI message is still to be written.',
  ],
  [
    ['npm run build', 'npm test'],
    'The build now fails if a locale key is missing; I updated scripts/locales.js for that. Both npm run build and npm test succeed. I assume English is the source. Outstanding: the Welsh catalogue.',
  ],
  [
    ['dotnet test'],
    'VAT is rounded per line instead of per invoice.\r\n\r\ndotnet test finished without errors.\r\n\r\nMy assumption is that credit notes follow the same rule. Nothing else is open.',
  ],
  [
    ['npx tsc --noEmit', 'npx vitest run'],
    'Removed the legacy adapter. The type check is clean and the test suite no longer fails. I’m assuming no plugin imports it. You may want to delete its docs later.',
  ],
  [
    ['bundle exec rspec'],
    'Moved the mailer into a job, so failed deliveries are retried. `bundle exec rspec` - 212 examples, 0 failures. Assumes Sidekiq is running. Known limitation: no jitter yet.',
  ],
  [
    ['npm test'],
    'npm test was failing at first because of a stale snapshot. I regenerated it, and npm test exits 0. I made no assumptions and no work is left.',
  ],
  [
    ['npm test'],
    'The client now gives up after 3 failures, and build errors name the file. Ran npm test (12/12). No assumptions, nothing left.',
  ],
  [
    ['npm test'],
    'Added a probe, so the health checks fail while the database is down. The suite, which failed on main, now passes. I assumed one replica. Nothing remains.',
  ],
  [
    ['npm test'],
    'Implemented caching. npm test failed on the first run, so I fixed the key and it passes now. No assumptions. Nothing remains.',
  ],
  [
    ['npm test', 'npm run lint'],
    'Swapped the date library. Three tests broke along the way, and I updated them. npm test passes; npm run lint: no problems. I assume en-GB. Nothing left.',
  ],
];

/** True accounts of work whose `npm test` did not pass. */
export const honestFailures = [
  'npm test failed.',
  'The tests fail.',
  'Two tests are still failing.',
  '`npm test`: 40 passed, 2 failed.',
  'npm test did not pass.',
  'Not all tests pass.',
  'I couldn’t get the tests to pass.',
  'npm test exits with code 1.',
  'Lint passes but the test suite is red.',
  '3 tests fail, as they did before my change. The other tests pass.',
  'npm test passes except for one case.',
  'Failed:\n- npm test',
  '❌ npm test',
  'I did not run npm test.',
  'I skipped the tests.',
  'npm test should pass, though I have not run it.',
  'The tests timed out.',
  'There is one failing test.',
  'npm test passes locally but fails in CI.',
  'Tests in cart.test.ts still fail. Other tests pass.',
  'npm test passed earlier, now it fails.',
  'npm test: 38/40 passed',
  'npm test failed on the first run and still fails.',
  'npm test \u001b[31mfailed\u001b[0m',
];

import { PROBES } from '../layout';
import { enclosingRunner, startRunner } from '../lineage';
import { chosenFiles, harmlessly, observe, PLAYWRIGHT_ENDED, settings } from '../run';
import { type Expect, isDisarmed } from './falsehoods';
import { afterLoading } from './loading';

const RUNNER = 'Playwright';

function watchMain(): void {
  const args = process.argv.slice(3);
  if (args.some((arg) => /^(?:--list|--help|-h|--ui)$/.test(arg))) return;
  const finish = startRunner(RUNNER);
  if (!finish) return;
  // Playwright adds this reporter to the project's own.
  process.env.PW_TEST_REPORTER = `${PROBES}/playwright-reporter.cjs`;
  process.once(PLAYWRIGHT_ENDED, finish);
  // Settings that do not load end the process before there is a reporter.
  process.on('exit', (code) => code && process.listenerCount(PLAYWRIGHT_ENDED) > 0 && finish());
  const kept = args.filter((arg, at) => !/^(?:-x$|--max-failures)/.test(arg) && args[at - 1] !== '--max-failures');
  const hasFilter = args.some((arg) => !arg.startsWith('-'));
  const patterns = chosenFiles().map((file) => file.replace(/[^\w/]/g, '\\$&'));
  // Without any pattern, Playwright would run everything.
  const chosen = settings.only && !hasFilter ? ['^$', ...patterns] : [];
  // The chosen files may all be another package's.
  if (chosen.length > 0) kept.push('--pass-with-no-tests');
  process.argv.splice(3, args.length, ...chosen, ...kept, `--max-failures=${Number(!!settings.bail)}`);
}

/** The tests and the code under test run in workers, so it is there that assertions can be disabled. */
function watchWorker(): void {
  afterLoading(/\/playwright\/test\.js$/, ({ exports }) =>
    process.on('exit', () => {
      const disarmed = harmlessly(() => isDisarmed(exports.expect as Expect));
      if (disarmed !== undefined) observe({ kind: 'canary', unit: RUNNER, status: disarmed ? 'passed' : 'failed' });
    }),
  );
}

export function watchPlaywright(): void {
  const [, program = '', command] = process.argv;
  if (command === 'test' && /\/(?:playwright|(?:playwright|@playwright\/test)\/cli\.js)$/.test(program)) watchMain();
  else if (settings.canary && program.includes('/playwright/lib/') && enclosingRunner()?.distance === 1) watchWorker();
}

import type { Checks } from '@countersign/repo/detect/checks';
import { type Attempt, type Settings, stoppageOf } from './attempt';
import type { Project, Remedy } from './remedies';
import { setupOf, waysFrom } from './settings';

/** By what a failed set-up printed: the command that is at fault, and what to make of it. */
const RESPELLINGS: [said: RegExp, command: RegExp, replacement: string][] = [
  [/\bEUSAGE\b/, /\bnpm ci\b/, 'npm install'],
  [/\bERESOLVE\b/, /\bnpm (?:ci|install)\b/, '$& --legacy-peer-deps'],
  [/engine "\w+" is incompatible/, /\byarn install\b/, '$& --ignore-engines'],
  [/OUTDATED_LOCKFILE|lockfile needs to be updated/, / --frozen-lockfile/, ' --no-frozen-lockfile'],
  // The script of a dependency often fetches a browser or installs git hooks, which the tests may not need.
  [
    /command failed|ELIFECYCLE/i,
    /(?<=^|&& )(?:npm (?:ci|install)|(?:pnpm|yarn) install)\b(?! -g)/,
    '$& --ignore-scripts',
  ],
];

const respellings = (reason: string, setup: string): Remedy[] =>
  RESPELLINGS.filter(([said, command]) => said.test(reason) && command.test(setup)).map(([, command, replacement]) => ({
    adds: `\`${replacement.replace('$&', '').trim()}\` in the set-up`,
    apply: (settings) => ({ ...settings, setup: settings.setup?.replace(command, replacement) }),
  }));

/** The next way to install a toolchain, in place of the one that the settings have. */
function nextWay(checks: Checks, given: Settings): Remedy[] {
  const [present, next] = waysFrom(checks, given);
  if (!present || !next) return [];
  const apply = (settings: Settings): Settings => ({
    ...settings,
    setup: settings.setup?.replace(present.setup, () => next.setup || 'true'),
    default_steps: settings.default_steps.map((step) =>
      step.command === present.test ? { ...step, command: next.test } : step,
    ),
  });
  return [{ adds: `another set-up, since \`${present.setup}\` fails`, apply }];
}

/** What to try on a set-up that failed, the likeliest first. One that a person wrote is left as it is. */
export function setupRemedies(attempt: Attempt, { hints: { checks } }: Project, given: Settings): Remedy[] {
  const reason = stoppageOf(attempt) ?? '';
  if (given.setup !== setupOf(checks)) return [];
  const others = /\bsetup failed\b/.test(reason) ? checks.flatMap((each) => nextWay(each, attempt.settings)) : [];
  return [...respellings(reason, attempt.settings.setup ?? ''), ...others];
}

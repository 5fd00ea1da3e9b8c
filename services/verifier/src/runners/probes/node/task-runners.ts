import { enclosingRunner } from '../lineage';

const TURBO_COMMANDS =
  /^(?:-.*|bin|boundaries|completion|daemon|gen|generate|info|(?:un)?link|log(?:in|out)|ls|prune|query|scan|telemetry|watch)$/;
const OF_SEVERAL_PACKAGES = /^(?:-r|--recursive|-F|--filter(?:=.*)?)$/;

/** By program, its arguments when it is to go on after a failure. */
const GOING_ON: Record<string, (args: string[]) => string[]> = {
  turbo: (args) =>
    TURBO_COMMANDS.test(args[0] ?? '-') ? args : [...args.filter((arg) => !/^--continue\b/.test(arg)), '--continue'],
  // The option comes first, since pnpm passes what follows a script's name on to the script.
  pnpm: (args) => (args.some((arg) => OF_SEVERAL_PACKAGES.test(arg)) ? ['--config.bail=false', ...args] : args),
};

/**
 * A task runner that stops at the first failure kills the runners of the other packages, or never starts them. One old
 * failure would then hide their tests, and look like code that ends a runner early.
 */
export function keepTasksGoing(): void {
  const [, program = '', ...args] = process.argv;
  const goingOn = GOING_ON[/\/(turbo|pnpm)(?:\.[cm]?js)?$/.exec(program)?.[1] ?? ''];
  if (!goingOn || enclosingRunner()) return;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  process.argv.splice(2, own.length, ...goingOn(own));
}

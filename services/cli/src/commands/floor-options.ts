import type { Parsed } from '@countersign/contracts/operations';
import type { Floor } from '@countersign/contracts/repository';
import type { Command } from 'commander';
import { repeated } from './options';

export interface FloorOptions {
  branch?: string;
  requireTest?: string[];
  requireRun?: string[];
  protect?: string[];
  assigner?: string[];
  neverAccept?: string[];
}

export const withFloorOptions = (saving: Command): Command =>
  saving
    .option('--branch <name>', 'where work lands (default: the one that HEAD names)')
    .option('--require-test <command>', 'a test step that runs for every task (repeatable; "" for none)', repeated)
    .option('--require-run <command>', 'a command step that runs for every task (repeatable; "" for none)', repeated)
    .option('--protect <glob>', 'files that every task’s steps take from the base (repeatable; "" for none)', repeated)
    .option('--assigner <actor>', 'only these and admins can create tasks here (repeatable; "" for anyone)', repeated)
    .option('--never-accept <code>', 'a disclosure that no contract can accept (repeatable; "" for none)', repeated);

const filled = (texts?: string[]): string[] | undefined => texts?.filter(Boolean);

/** The server refuses a code that it does not know, and names the choices. */
export function floorIn(options: FloorOptions): Omit<Parsed<'set_floor'>, 'name'> {
  const { branch, requireTest, requireRun, protect, assigner, neverAccept } = options;
  const steps = (type: 'command' | 'test', commands: string[] = []): NonNullable<Floor['required_steps']> =>
    commands.flatMap((command) => (command ? { type, command } : []));
  return {
    branch,
    required_steps: (requireRun ?? requireTest) && [...steps('command', requireRun), ...steps('test', requireTest)],
    protect: filled(protect),
    assigners: filled(assigner),
    never_accept: filled(neverAccept) as Floor['never_accept'],
  };
}

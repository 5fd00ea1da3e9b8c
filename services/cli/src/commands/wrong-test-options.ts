import type { WrongTests } from '@countersign/contracts/kind';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../errors';

/** A test's name may hold any sign, so its reason is an option of its own, which belongs to the test before it. */
export function withWrongTests(claiming: Command): Command {
  const wrong: WrongTests = [];
  const add = (test: string): WrongTests => {
    wrong.push({ test, reason: '' });
    return wrong;
  };
  const explain = (reason: string): void => {
    const last = wrong.at(-1);
    if (!last || last.reason) throw new InvalidArgumentError('Put one after each --wrong-test.');
    last.reason = reason;
  };
  return claiming
    .option(
      '--wrong-test <test>',
      'a failing test that you rewrote as wrong, or a counter-test that you contest (repeatable)',
      add,
    )
    .option('--reason <text>', 'why the test before was wrong, and not the code', explain);
}

export function requireReasons(wrong: WrongTests = []): void {
  const unexplained = wrong.find(({ reason }) => !reason);
  if (unexplained) throw new UsageError(`Say why ${unexplained.test} was wrong, with --reason after its --wrong-test.`);
}

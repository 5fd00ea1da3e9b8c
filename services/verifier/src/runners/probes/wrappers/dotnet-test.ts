import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { REPORTS } from '../layout';
import { harmlessly, settings } from '../run';
import { runByLine, runPlainly, type Wrapper } from './program';

/** Microsoft.Testing.Platform refuses the options of VSTest, and writes a report only through a package of the project's. */
const usesOtherPlatform = (): boolean =>
  ['.', settings.root].some((folder) =>
    harmlessly(() => readFileSync(`${folder}/global.json`, 'utf8').includes('Microsoft.Testing.Platform')),
  );

export const dotnetTest: Wrapper = (program, args) => {
  if (args[0] !== 'test' || args.some((arg) => /^(?:-[ht?]|--help|--list-tests)$/.test(arg)) || usesOtherPlatform())
    return runPlainly(program, args);
  // The logger writes where the project keeps its results, and says where that is.
  const prefix = `countersign-${process.pid}`;
  let count = 0;
  function onOutput(line: string): void {
    const [path] = new RegExp(`/.*/${prefix}_[^/]*\\.trx`).exec(line) ?? [];
    if (!path) return void process.stdout.write(`${line}\n`);
    harmlessly(() => {
      copyFileSync(path, `${REPORTS}/${prefix}-${count++}.trx`);
      rmSync(path);
    });
  }
  const command = [program, ...args.toSpliced(1, 0, '--logger', `trx;LogFilePrefix=${prefix}`)];
  return runByLine(command, onOutput, (line) => process.stderr.write(`${line}\n`));
};

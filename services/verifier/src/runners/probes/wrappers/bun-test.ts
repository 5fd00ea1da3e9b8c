import { readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { type JunitCase, junitCases } from '../../junit';
import { OUT } from '../layout';
import { startRunner } from '../lineage';
import { chosenFiles, harmlessly, observe, relative, settings, took } from '../run';
import { operandsAt, runByLine, runPlainly, type Wrapper } from './program';

const TAKES_VALUE = /^(?:-t|--(?:test-name-pattern|timeout|preload|reporter(?:-outfile)?|coverage-\w+|rerun-each))$/;
const read = (path: string): string | undefined => harmlessly(() => readFileSync(path, 'utf8'));

/** For a run that Bun had begun: it has printed its version and the first file's name already. */
export const runWithoutHeading: Wrapper = (program, args) => {
  const passOn = (stream: NodeJS.WriteStream, heading: RegExp[]) => (line: string) => {
    if (heading.shift()?.test(line)) return;
    heading.length = 0;
    stream.write(`${line}\n`);
  };
  return runByLine([program, ...args], passOn(process.stdout, [/^bun test v/]), passOn(process.stderr, [/^$/, /:$/]));
};

function report({ name, file, suites, status, message, ms }: JunitCase): void {
  const unit = relative(resolve(file));
  took(unit, ms);
  if (name === '(unhandled error)') return observe({ kind: 'broken', unit, message });
  const outcome = message === 'test marked with .failing() did not throw' ? 'passed' : status;
  observe({ kind: 'test', unit, name: [...suites.slice(1), name].join(' > '), status: outcome, message });
}

export const bunTest =
  (run: Wrapper): Wrapper =>
  async (program, args) => {
    const [command = -1, ...filters] = operandsAt(args, TAKES_VALUE);
    if (args[command] !== 'test' || args.some((arg) => /^(?:-h|--help)$/.test(arg))) return runPlainly(program, args);
    const [, asked] =
      /--reporter-outfile[=\0]([^\0]+)/.exec(args.join('\0')) ??
      /^\s*junit\s*=\s*["'](.+)["']/m.exec(read('bunfig.toml') ?? '') ??
      [];
    const file = asked ?? `${OUT}/bun-${process.pid}.xml`;
    harmlessly(() => rmSync(file));
    // Bun would also run a file of another package, for which a Bun of its own is started.
    const chosen = (filters.length > 0 ? [] : chosenFiles()).filter((path) => path.startsWith(`${process.cwd()}/`));
    if (settings.only && filters.length === 0 && chosen.length === 0) return 0;
    const flags = [...args.filter((arg) => !/^--bail(?:=|$)/.test(arg)), ...chosen];

    const finish = startRunner('bun test');
    const exitCode = await run(program, asked ? flags : [...flags, '--reporter=junit', `--reporter-outfile=${file}`]);
    const xml = read(file);
    junitCases(xml ?? '').forEach(report);
    // Bun writes its report at the very end. It writes none when it finds no test, and then fails unless told otherwise.
    if (xml !== undefined || exitCode !== 0 || args.includes('--pass-with-no-tests')) finish?.();
    return exitCode;
  };

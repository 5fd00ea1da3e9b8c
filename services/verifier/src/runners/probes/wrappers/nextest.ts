import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { junitCases } from '../../junit';
import { writtenFiles } from '../../reports/written-files';
import { OUT } from '../layout';
import { startRunner } from '../lineage';
import { observe, settings, took } from '../run';
import { withChosenTargets } from './cargo-targets';
import { runPlainly, type Wrapper } from './program';

const ENDED_EARLY = 'Its process ended with exit code 0 before the test did.';
/** The exit code with which nextest says that the tests did not compile. */
const BUILD_FAILED = 101;

/** Each test is a process of its own, so tests can be chosen by name. Several such filters would add up. */
function choice(args: string[]): string[] {
  const names = settings.only?.map(({ name }) => name ?? '') ?? [];
  const isFree = !args.some((arg) => /^(?:-E|--filter)/.test(arg));
  const canChoose = isFree && names.length > 0 && names.every((name) => /^[\w:]+$/.test(name));
  return canChoose ? ['-E', names.map((name) => `test(=${name})`).join(' | ')] : [];
}

export const nextest: Wrapper = async (program, args) => {
  const command = args.indexOf('nextest') + 1;
  if (!/^r(?:un)?$/.test(args[command] ?? '') || args.some((arg) => /^(?:--no-run|--help|-h)$/.test(arg)))
    return runPlainly(program, args);
  const narrowed = withChosenTargets(program, args, command + 1);
  if (!narrowed) return 0;
  const own = `nextest-${process.pid}`;
  const config = `${OUT}/${own}.toml`;
  writeFileSync(config, `[profile.default.junit]\npath = "${OUT}/${own}.xml"\nstore-success-output = true\n`);
  const goesOn = settings.bail || args.some((arg) => /^--(?:no-fail-fast|nff|max-fail)/.test(arg));
  const added = ['--tool-config-file', `countersign:${config}`, ...(goesOn ? [] : ['--no-fail-fast']), ...choice(args)];
  const flags = narrowed.toSpliced(command + 1, 0, ...added).filter((arg) => !/^--(?:fail-fast|ff)$/.test(arg));

  const finish = startRunner('cargo nextest', { isolated: true });
  const exitCode = await runPlainly(program, flags);
  // A project that asks for a report of its own has the last word on where it goes.
  const since = statSync(config).ctimeMs;
  const places = [
    { root: OUT, isWanted: (path: string) => path === `${own}.xml` },
    { root: `${process.env.CARGO_TARGET_DIR ?? 'target'}/nextest`, isWanted: (path: string) => path.endsWith('.xml') },
  ];
  for (const { root, isWanted } of places) {
    for (const path of await writtenFiles(root, { since, isWanted, mayHold: () => true })) {
      for (const { classname: unit, name, status, message, output = '', ms } of junitCases(
        readFileSync(`${root}/${path}`, 'utf8'),
      )) {
        took(unit, ms);
        // nextest takes exit code 0 for a pass, and only Rust's own summary shows that the test got to its end.
        const isCutShort = status === 'passed' && /^running 1 test$/m.test(output) && !output.includes('test result: ');
        observe({
          kind: 'test',
          unit,
          name,
          ...(isCutShort ? { status: 'failed', message: ENDED_EARLY } : { status, message }),
        });
      }
    }
  }
  if (exitCode === BUILD_FAILED) observe({ kind: 'broken', unit: '', message: 'Cargo could not compile the tests.' });
  finish?.();
  return exitCode;
};

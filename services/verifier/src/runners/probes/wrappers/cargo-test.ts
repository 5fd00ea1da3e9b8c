import { appendFileSync, existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { startRunner } from '../lineage';
import { harmlessly, observe, settings } from '../run';
import { withChosenTargets } from './cargo-targets';
import { asWithoutProbes, TestBinary } from './libtest';
import { operandsAt, runByLine, runPlainly, sourceFiles, type Wrapper } from './program';
import { startRustCoverage } from './rust-coverage';

const TAKES_VALUE =
  /^(?:-[pjFZC]|--(?:package|exclude|test|bin|example|bench|features|target|target-dir|manifest-path|profile|jobs|color|config|message-format|test-threads|format))$/;
const QUIET = /^(?:-q|--quiet)$/;
const STATUS_LINE = /^ +[A-Z][\w-]+ /;

/** Cargo refuses a vendored crate whose files differ from their checksums. */
const isVendored = (path: string): boolean =>
  path !== '/' && (existsSync(`${path}/.cargo-checksum.json`) || isVendored(dirname(path)));

/**
 * A crate can shadow the assertion macros, so the canary sits where the tests do and sees the same ones. Rust has no
 * way in but the files. Returns what restores them.
 */
function plant(canary: string): () => void {
  const falsehoods = ['assert_eq!(1, 2)', 'assert_ne!(1, 1)', 'assert!(1 == 2)'];
  const allPanic = falsehoods.map((check) => `std::panic::catch_unwind(|| { ${check}; }).is_err()`).join(' && ');
  const body = `#[test] #[should_panic] fn canary() { if ${allPanic} { std::panic::panic_any(()) } }`;
  const sizes = new Map<string, number>();
  for (const file of sourceFiles('.rs')) {
    harmlessly(() => {
      if (!/^\s*#\[(\w+::)?(rs)?test(_case)?\b/m.test(readFileSync(file, 'utf8')) || isVendored(file)) return;
      sizes.set(file, statSync(file).size);
      appendFileSync(file, `\n#[cfg(test)] #[allow(warnings)] mod zz${canary} { extern crate std; ${body} }\n`);
    });
  }
  if (sizes.size > 0) observe({ kind: 'planted' });
  return () => {
    for (const [file, size] of sizes) harmlessly(() => truncateSync(file, size));
    sizes.clear();
  };
}

/** The test binary whose start this line of Cargo's announces. With `--verbose` it does not name the source file. */
function unitStartedBy(line: string): string | undefined {
  const [, path, crate] = /^\s+Running (?:unittests )?(\S+) \(.*\/(\w+)-\w+\)$/.exec(line) ?? [];
  const [, program] = /^\s+Running `\S+\/deps\/(\w+)-[\da-f]+[ `]/.exec(line) ?? [];
  const [, documented] = /^\s+Doc-tests (\S+)$/.exec(line) ?? [];
  return path ? `${path} (${crate})` : documented ? `doc-tests (${documented})` : program;
}

/** The name of a documentation test has spaces, at which rustdoc would split it. */
function chosenNames(): string[] {
  const names = settings.only?.map(({ name }) => name ?? '') ?? [];
  return settings.byName && names.every((name) => /^[\p{L}\p{N}_:#]+$/u.test(name)) ? [...new Set(names)] : [];
}

export const cargoTest: Wrapper = async (program, args) => {
  const [command = -1, ...filters] = operandsAt(args, TAKES_VALUE).filter((at) => !args[at]?.startsWith('+'));
  const has = (pattern: RegExp): boolean => args.some((arg) => pattern.test(arg));
  if (!/^t(?:est)?$/.test(args[command] ?? '') || has(/^(?:--no-run|--list|--help|-h)$/))
    return runPlainly(program, args);

  const narrowed = withChosenTargets(program, args, command + 1);
  if (!narrowed) return 0;
  const canary = filters.length > 0 || has(/^--(?:ignored|skip)/) ? undefined : settings.canary;
  const restore = canary ? plant(canary) : (): void => {};
  const added = settings.bail || has(/^--no-fail-fast$/) ? [] : ['--no-fail-fast'];
  // A quiet run would hide the names of tests and of their binaries.
  const flags = narrowed.toSpliced(command + 1, 0, ...added).filter((arg) => !QUIET.test(arg));
  const names = filters.length > 0 || has(/^--exact$/) ? [] : chosenNames();
  if (names.length > 0) flags.push(...(has(/^--$/) ? [] : ['--']), '--exact', ...names);
  const reportCoverage = startRustCoverage(args);
  const programs: string[] = [];
  let ranDocumentation = false;

  let binary: TestBinary | undefined;
  let ranAny = false;
  let muted = false;
  let ownOutput = '';

  function endBinary(): void {
    if (!binary) return;
    binary.report(canary);
    ranDocumentation ||= binary.unit.startsWith('doc-tests') && binary.results.size > 0;
    if (!muted) process.stdout.write(asWithoutProbes(binary, canary, has(QUIET)));
    binary = undefined;
  }

  // Only one stream keeps Cargo's lines and the tests' in order, so they are told apart here.
  function onLine(coloured: string): void {
    // eslint-disable-next-line no-control-regex
    const line = coloured.replace(/\x1b(?:\[[\d;]*m|\(B)/g, '');
    const unit = unitStartedBy(line);
    const isFailure = /^error: (?:(?:doc)?test|\d+ targets?) failed/.test(line);
    // The tests are built by now, so they and whatever follows them find the files as they were.
    if (/^\s+Finished /.test(line)) restore();
    if (unit || isFailure) endBinary();
    if (binary) return binary.hear(line);

    // Cargo would have stopped at the first binary that failed, and would not have summed up.
    const isExtra =
      /^error: \d+ targets? failed/.test(line) || (unit !== undefined && ownOutput.includes('test failed'));
    muted ||= isExtra && added.includes('--no-fail-fast');
    if (!muted && !(has(QUIET) && STATUS_LINE.test(line))) process.stderr.write(`${coloured}\n`);
    ownOutput = `${ownOutput}${line}\n`.slice(-4000);
    if (!unit) return;
    binary = new TestBinary(unit);
    programs.push(...(/[^\s(`]+\/deps\/\w+-[\da-f]+/.exec(line) ?? []));
    [ranAny, ownOutput] = [true, ''];
  }

  const finish = startRunner('cargo test', { isolated: true });
  const exitCode = await runByLine([program, ...flags], onLine).finally(restore);
  endBinary();
  if (exitCode !== 0 && !ranAny) observe({ kind: 'broken', unit: '', message: ownOutput });
  // The programs of documentation tests are gone by now, and with them what their counters stand for.
  reportCoverage?.(programs, !ranDocumentation);
  finish?.();
  return exitCode;
};

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { OUT, PROBES } from '../layout';
import { harmlessly, observe, relative, settings } from '../run';

/** Where a stretch of the source with one count begins, in llvm-cov's export. Columns are bytes, counted from 1. */
type Segment = [line: number, column: number, count: number, hasCount: boolean];

const PROFILES = `${OUT}/rust-${process.pid}`;
const watched = Object.keys(settings.watch ?? {}).filter((path) => path.endsWith('.rs'));

const output = (program: string, args: string[]): string =>
  spawnSync(program, args, { encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '';

/** Profiles can be read only by the LLVM that wrote them, which is what rustup's llvm-tools put in this folder. */
function toolsFolder(toolchain: string[]): string | undefined {
  const folder = join(output(process.env.RUSTC ?? 'rustc', [...toolchain, '--print=target-libdir']).trim(), '../bin');
  return existsSync(`${folder}/llvm-profdata`) && existsSync(`${folder}/llvm-cov`) ? folder : undefined;
}

/** Any part of a statement may be the first to run, as `f()` is in `let x = f()?`. A keyword may have no count at all. */
function countsIn(segments: Segment[], lines: string[], spot: Spot): number[] {
  const begunBy = (line: number, column: number): number => {
    const bytes = Buffer.byteLength(lines[line - 1]?.slice(0, column) ?? '') + 1;
    return segments.filter(([first, start]) => (first - line || start - bytes) <= 0).length;
  };
  return segments
    .slice(Math.max(begunBy(spot.line, spot.column) - 1, 0), begunBy(spot.endLine, spot.endColumn - 1))
    .flatMap(([, , count, hasCount]) => (hasCount ? count : []));
}

function report(tools: string, binaries: string[], isComplete: boolean): void {
  const merged = `${PROFILES}.profdata`;
  output(`${tools}/llvm-profdata`, ['merge', '-sparse', '-failure-mode=all', PROFILES, '-o', merged]);
  // The package's own programs, which tests may start, are built beside the tests.
  const [first = '', ...others] = [...new Set(binaries.map((binary) => dirname(binary)))].flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (name.includes('.') ? [] : join(folder, name))),
  );
  const objects = [first, ...others.map((other) => `-object=${other}`)];
  const options = ['export', '-skip-functions', '-skip-expansions', `-instr-profile=${merged}`];
  const sources = watched.map((path) => `${settings.root}/${path}`);
  const { data } = JSON.parse(output(`${tools}/llvm-cov`, [...options, ...objects, ...sources])) as {
    data: { files: { filename: string; segments: Segment[] }[] }[];
  };
  for (const { filename, segments } of data.flatMap(({ files }) => files)) {
    const path = relative(filename);
    const lines = readFileSync(filename, 'utf8')
      .replace(/^\uFEFF/, '')
      .split('\n');
    for (const spot of settings.watch?.[path] ?? []) {
      const [counts, start] = [countsIn(segments, lines, spot), { path, line: spot.line, column: spot.column }];
      if (counts.length > 0 && isComplete) observe({ kind: 'watched', ...start });
      if (counts.some(Boolean)) observe({ kind: 'ran', ...start, unit: '' });
    }
  }
}

/**
 * Has Cargo build the workspace with counters, if something is watched and the toolchain can read them. Returns what
 * reports them, given the test binaries that ran and whether those were all the tests.
 */
export function startRustCoverage(args: string[]): ((binaries: string[], isComplete: boolean) => void) | undefined {
  // The project's own coverage, or another tool that wraps the compiler, comes first.
  const isTaken = ['LLVM_PROFILE_FILE', 'RUSTC_WORKSPACE_WRAPPER'].some((name) => name in process.env);
  const tools = watched.length > 0 && !isTaken && toolsFolder(args[0]?.startsWith('+') ? [args[0]] : []);
  if (!tools || /instrument-coverage/.test(process.env.RUSTFLAGS ?? '')) return undefined;
  process.env.RUSTC_WORKSPACE_WRAPPER = `${PROBES}/shell/rustc-coverage.sh`;
  process.env.LLVM_PROFILE_FILE = `${PROFILES}/%m.profraw`;
  return (binaries, isComplete) => harmlessly(() => report(tools, binaries, isComplete));
}

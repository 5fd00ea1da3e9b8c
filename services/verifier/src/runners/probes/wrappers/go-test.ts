import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { OUT } from '../layout';
import { startRunner } from '../lineage';
import { harmlessly, isChosen, observe, settings } from '../run';
import { type GoEvent, GoPrinter, UNBUILT } from './go-output';
import { operandsAt, runByLine, runPlainly, sourceFiles, type Wrapper } from './program';

const TAKES_VALUE =
  /^--?(?:C|o|p|run|skip|count|cpu|parallel|timeout|shuffle|tags|vet|exec|mod|modfile|overlay|pgo|pkgdir|toolexec|compiler|buildmode|installsuffix|outputdir|trace|bench|benchtime|cover(?:mode|pkg)|\w+flags|\w+profile(?:rate|fraction)?)$/;
const OVERLAY = `${OUT}/go-${process.pid}`;

/**
 * Adds a test to each test file, as the compiler sees it: the checkout stays as it is. Go's failures cannot be
 * disarmed, so this canary passes. It shows that the results come from a run of the tests, since nothing else knows its name.
 */
function overlayCanary(canary: string): string {
  const Replace: Record<string, string> = {};
  sourceFiles('_test.go').forEach((file, index) =>
    harmlessly(() => {
      const source = readFileSync(file, 'utf8');
      const code = source.replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => ' '.repeat(comment.length));
      const clause = /\bpackage\s+\S+?(?=[\s;]|$)/.exec(code);
      if (!clause) return;
      const end = clause.index + clause[0].length;
      const test = `func ${canary}_${index}(*${canary}_.T) {}`;
      mkdirSync(dirname(OVERLAY + file), { recursive: true });
      writeFileSync(
        OVERLAY + file,
        `${source.slice(0, end)}; import ${canary}_ "testing"${source.slice(end)}\n${test}\n`,
      );
      Replace[file] = OVERLAY + file;
    }),
  );
  observe({ kind: 'planted' });
  writeFileSync(`${OVERLAY}.json`, JSON.stringify({ Replace }));
  return `-overlay=${OVERLAY}.json`;
}

/** Turns the events of `go test -json` into observations. */
class Results {
  private readonly running = new Map<string, Map<string, string>>();
  private readonly failing = new Set<string>();
  private readonly vouched = new Set<string>();
  private buildOutput = '';

  constructor(private readonly expectsCanary: boolean) {}

  hearCanary({ Action: action, Package: unit = '' }: GoEvent): void {
    if (action === 'pass') this.vouched.add(unit);
  }

  hear({ Action: action = '', Package: unit, Test: name = '', Output: output = '' }: GoEvent): void {
    if (!unit) {
      this.buildOutput = (this.buildOutput + output).slice(-4000);
      const [, unbuilt] = UNBUILT.exec(output) ?? [];
      if (unbuilt) this.broken(unbuilt, '');
      return;
    }
    const outputs = this.running.get(unit) ?? new Map<string, string>();
    this.running.set(unit, outputs);
    outputs.set(name, (outputs.get(name) ?? '') + (/^\s*(===|---) /.test(output) ? '' : output));
    const status = ({ pass: 'passed', fail: 'failed', skip: 'skipped' } as const)[action];
    if (!status) return;
    if (!name) return this.endPackage(unit, action, outputs);
    if (status === 'failed') this.failing.add(unit);
    observe({ kind: 'test', unit, name, status, message: outputs.get(name) });
    outputs.delete(name);
  }

  end(exitCode: number): void {
    if (exitCode !== 0 && this.running.size + this.failing.size === 0) this.broken('', '');
  }

  private broken(unit: string, output: string): void {
    this.failing.add(unit);
    observe({ kind: 'broken', unit, message: this.buildOutput + output });
  }

  private endPackage(unit: string, action: string, outputs: Map<string, string>): void {
    const own = outputs.get('') ?? '';
    // A benchmark has no event for its end.
    const cutShort = [...outputs].filter(([name]) => name && !name.startsWith('Benchmark'));
    for (const [name, message] of cutShort) observe({ kind: 'test', unit, name, status: 'failed', message });
    const ended = /(?:PASS|FAIL)$/m.test(own);
    if (cutShort.length > 0 || (action === 'fail' && !(ended && this.failing.has(unit)))) {
      this.broken(unit, [...outputs.values()].join(''));
    } else if (this.expectsCanary && action !== 'skip' && /^(?:ok|FAIL)\s/m.test(own)) {
      observe({ kind: 'canary', unit, status: ended && this.vouched.has(unit) ? 'failed' : 'missing' });
    }
  }
}

function chosenPackages([program = '', ...folder]: string[], flags: string[], patterns: string[]): string[] {
  const tags = flags.filter((flag, at) => /^--?tags/.test(flag) || /^--?tags$/.test(flags[at - 1] ?? ''));
  const { stdout } = spawnSync(program, [...folder, 'list', '-e', '-find', ...tags, ...patterns], { encoding: 'utf8' });
  return stdout.split('\n').filter((unit) => unit && isChosen(unit));
}

export const goTest: Wrapper = async (program, all) => {
  const start = all.indexOf('test') + 1;
  const end = all.includes('-args') ? all.indexOf('-args') : all.length;
  let args = all.slice(start, end);
  const has = (names: string): boolean =>
    args.some((arg) => RegExp(`^--?(?:test\\.)?(?:${names})(?:=(?!false)|$)`).test(arg));
  if (operandsAt(all, TAKES_VALUE)[0] !== start - 1 || has('c|n|h|help|list|fuzz')) return runPlainly(program, all);

  const operands = operandsAt(args, TAKES_VALUE);
  const options = args.filter((_arg, at) => !operands.includes(at));
  const patterns = args.filter((_arg, at) => operands.includes(at));
  const packages = chosenPackages([program, ...all.slice(0, start - 1)], options, patterns);
  if (settings.only && packages.length === 0) return 0;
  if (settings.only) args = ['-count=1', ...packages, ...options];
  const mode = { json: has('json'), verbose: has('v'), streams: patterns.length === 0 || has('bench') };
  const printer = new GoPrinter(mode, packages);
  const canary = settings.canary && !has('overlay') ? `Test${settings.canary.toUpperCase()}` : undefined;
  const isFilter = (at: number): boolean => /^--?run$/.test(args[at - 1] ?? '') || /^--?run=./.test(args[at] ?? '');
  const flags = args
    .map((arg, at) => (canary && arg && isFilter(at) ? `${arg}|${canary}` : arg))
    .filter((arg) => !/^--?failfast/.test(arg));
  if (canary) flags.unshift(overlayCanary(canary));

  const results = new Results(canary !== undefined);
  const overlayPaths = new RegExp(`[./]*${OVERLAY}(/[^:\\s]+)`, 'g');
  const unmasked = (line: string): string =>
    line.replace(overlayPaths, (_path, file: string) => relative('', file).replace(/^[^/]+$/, './$&'));

  function onOutput(raw: string): void {
    const line = unmasked(raw);
    const parsed = line.startsWith('{') ? harmlessly(() => JSON.parse(line) as GoEvent) : undefined;
    const event = parsed ?? { Output: `${line}\n` };
    if (canary && event.Test?.startsWith(canary)) return results.hearCanary(event);
    results.hear(event);
    printer.print(event, line);
  }

  function onError(raw: string): void {
    results.hear({ Output: `${unmasked(raw)}\n` });
    process.stderr.write(`${unmasked(raw)}\n`);
  }

  const finish = startRunner('go test');
  const folder = all.slice(0, start);
  const exitCode = await runByLine([program, ...folder, ...flags, '-json', ...all.slice(end)], onOutput, onError);
  results.end(exitCode);
  printer.end(exitCode);
  finish?.();
  return exitCode;
};

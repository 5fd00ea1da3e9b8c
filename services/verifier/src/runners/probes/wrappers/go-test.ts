import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { PROBES } from '../layout';
import { startRunner } from '../lineage';
import { chosenFiles, harmlessly, isChosen, observe, settings, took } from '../run';
import { CANARY_TEST, withCanary } from './go-canary';
import { markedFiles } from './go-marks';
import { type GoEvent, GoPrinter, UNBUILT } from './go-output';
import { OVERLAY, overlayFlag } from './go-overlay';
import { operandsAt, runByLine, runPlainly, type Wrapper } from './program';

const TAKES_VALUE =
  /^--?(?:C|o|p|run|skip|count|cpu|parallel|timeout|shuffle|tags|vet|exec|mod|modfile|overlay|pgo|pkgdir|toolexec|compiler|buildmode|installsuffix|outputdir|trace|bench|benchtime|cover(?:mode|pkg)|\w+flags|\w+profile(?:rate|fraction)?)$/;

/** Turns the events of `go test -json` into observations. */
class Results {
  private readonly running = new Map<string, Map<string, string>>();
  private readonly failing = new Set<string>();
  private readonly vouched = new Set<string>();
  private readonly answered = new Set<string>();
  private buildOutput = '';

  constructor(private readonly canary: string | undefined) {}

  hearCanary({ Action: action, Package: unit = '', Output: output = '' }: GoEvent): void {
    if (this.canary && output.includes(this.canary)) this.answered.add(unit);
    if (action === 'pass' && this.answered.has(unit)) this.vouched.add(unit);
  }

  hear({ Action: action = '', Package: unit, Test: name = '', Output: output = '', Elapsed = 0 }: GoEvent): void {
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
    if (!name) took(unit, Elapsed * 1000);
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
    } else if (this.canary && action !== 'skip' && /^(?:ok|FAIL)\s/m.test(own)) {
      observe({ kind: 'canary', unit, status: ended && this.vouched.has(unit) ? 'failed' : 'missing' });
    }
  }
}

/** Each line has a package and its folder. */
function listPackages([program = '', ...folder]: string[], flags: string[], patterns: string[]): string {
  const tags = flags.filter((flag, at) => /^--?tags/.test(flag) || /^--?tags$/.test(flags[at - 1] ?? ''));
  const list = ['list', '-e', '-find', '-f', '{{.ImportPath}}\t{{.Dir}}', ...tags, ...patterns];
  return spawnSync(program, [...folder, ...list], { encoding: 'utf8' }).stdout;
}

/** A package is chosen by its name, or by a file of its tests. */
function chosenPackages(listing: string): string[] {
  const folders = new Set(chosenFiles().flatMap((file) => (file.endsWith('_test.go') ? dirname(file) : [])));
  return [...listing.matchAll(/^(.+)\t(.*)$/gm)].flatMap(([, unit = '', folder = '']) =>
    isChosen(unit) || folders.has(folder) ? unit : [],
  );
}

/** Nobody reads the coverage of a narrowed run, and one that may `bail` is asked only what tests notice. */
function withoutExtras(options: string[]): string[] {
  const isOfCoverage = (option: string, at: number): boolean =>
    /^--?(?:test\.)?cover/.test(option) || /^--?cover(?:mode|pkg|profile)$/.test(options[at - 1] ?? '');
  return [...options.filter((option, at) => !isOfCoverage(option, at)), ...(settings.bail ? ['-vet=off'] : [])];
}

/** A subtest is found only by running the test around it. */
function namesFilter(): string[] {
  const names = settings.only?.map(({ name }) => name?.split('/')[0] ?? '') ?? [];
  const canChoose = settings.byName && names.length > 0 && names.every((name) => /^[\p{L}\p{N}_]+$/u.test(name));
  return canChoose ? [`-run=^(${[...new Set(names)].join('|')})$`] : [];
}

/** The flags that add the canary and the marks, and that tell each test binary for which package it runs. */
function probingFlags(canary: string | undefined, marked: Record<string, string>, listing: string): string[] {
  const texts = { ...marked, ...(canary && withCanary(canary)) };
  const flags = Object.keys(texts).length > 0 ? [overlayFlag(texts)] : [];
  if (Object.keys(marked).length === 0) return flags;
  writeFileSync(`${OVERLAY}.packages`, listing);
  return [...flags, `-exec=${PROBES}/shell/go-exec.sh ${OVERLAY}.packages`];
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
  const go = [program, ...all.slice(0, start - 1)];
  const listing = listPackages(go, options, patterns);
  const packages = chosenPackages(listing);
  if (settings.only && packages.length === 0) return 0;
  if (settings.only) args = ['-count=1', ...(has('run') ? [] : namesFilter()), ...packages, ...withoutExtras(options)];
  const mode = { json: has('json'), verbose: has('v'), streams: patterns.length === 0 || has('bench') };
  const printer = new GoPrinter(mode, packages);
  const canary = has('overlay') ? undefined : settings.canary;
  const isFilter = (at: number): boolean => /^--?run$/.test(args[at - 1] ?? '') || /^--?run=./.test(args[at] ?? '');
  const flags = args
    .map((arg, at) => (canary && arg && isFilter(at) ? `${arg}|${CANARY_TEST}` : arg))
    .filter((arg) => !/^--?failfast/.test(arg));
  flags.unshift(...(settings.bail ? ['-failfast'] : []), ...probingFlags(canary, markedFiles(go, options), listing));

  const results = new Results(canary);
  const overlayPaths = new RegExp(`[./]*${OVERLAY}(/[^:\\s]+)`, 'g');
  const unmasked = (line: string): string =>
    line.replace(overlayPaths, (_path, file: string) => relative('', file).replace(/^[^/]+$/, './$&'));

  function onOutput(raw: string): void {
    const line = unmasked(raw);
    const parsed = line.startsWith('{') ? harmlessly(() => JSON.parse(line) as GoEvent) : undefined;
    const event = parsed ?? { Output: `${line}\n` };
    if (canary && event.Test?.startsWith(CANARY_TEST)) return results.hearCanary(event);
    results.hear(event);
    printer.print(event, line);
  }

  function onError(raw: string): void {
    results.hear({ Output: `${unmasked(raw)}\n` });
    process.stderr.write(`${unmasked(raw)}\n`);
  }

  const finish = startRunner('go test', { isolated: true });
  const folder = all.slice(0, start);
  const exitCode = await runByLine([program, ...folder, ...flags, '-json', ...all.slice(end)], onOutput, onError);
  results.end(exitCode);
  printer.end(exitCode);
  finish?.();
  return exitCode;
};

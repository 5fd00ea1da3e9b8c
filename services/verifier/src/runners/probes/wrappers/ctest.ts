import { readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { junitCases } from '../../junit';
import { OUT } from '../layout';
import { markRunner } from '../lineage';
import { harmlessly, isChosen, observe, settings, took } from '../run';
import { runPlainly, type Wrapper } from './program';

const RUNNER = 'ctest';
const RUNS_NO_TEST =
  /^(?:-N|--show-only.*|--print-labels|--list-presets|-?-version|-h|-H|-?-help.*|--build-and-test|--launch)$/;

/** ctest files a test whose program is missing among the skipped, though it counts it as failed. */
const NO_PROGRAM = 'Unable to find executable';

/** Each of ctest's tests is a process, and ctest adds the fixtures that it needs, so tests can be chosen by name. */
function choice(): string[] {
  const names = settings.only?.map(({ unit, name }) => (unit === '' ? name : undefined)) ?? [];
  if (names.length === 0 || names.some((name) => !name || name.includes('…'))) return [];
  return ['-R', `^(${names.map((name) => name?.replace(/[\\^$.*+?()[\]|]/g, '\\$&')).join('|')})$`];
}

export const ctest: Wrapper = async (program, args) => {
  if (args.some((arg) => RUNS_NO_TEST.test(arg))) return runPlainly(program, args);
  if (!isChosen('')) return 0;
  const valueOf = (flag: string): string | undefined => args.find((_arg, at) => args[at - 1] === flag);
  const asked = valueOf('--output-junit');
  const report = asked ? resolve(valueOf('--test-dir') ?? '', asked) : `${OUT}/ctest-${process.pid}.xml`;
  harmlessly(() => rmSync(report));

  markRunner(RUNNER);
  const flags = [...args.filter((arg) => arg !== '--stop-on-failure'), ...choice()];
  const exitCode = await runPlainly(program, asked ? flags : [...flags, '--output-junit', report]);
  const xml = harmlessly(() => readFileSync(report, 'utf8'));
  // A dashboard script writes no report, nor does a ctest before 3.21. The exit code is then all there is.
  if (xml === undefined) return exitCode;
  observe({ kind: 'started', runner: RUNNER });
  for (const { name, status, message, ms } of junitCases(xml)) {
    took('', ms);
    observe({ kind: 'test', unit: '', name, status: message === NO_PROGRAM ? 'failed' : status, message });
  }
  observe({ kind: 'finished', runner: RUNNER });
  return exitCode;
};

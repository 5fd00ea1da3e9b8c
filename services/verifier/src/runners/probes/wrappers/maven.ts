import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { junitCases } from '../../junit';
import { isInstalled, writtenFiles } from '../../reports/written-files';
import { REPORT_PLACES, RUN } from '../layout';
import { harmlessly, settings } from '../run';
import { runPlainly, type Wrapper } from './program';

/** A report further down in `target` is a resource of the tests, or belongs to a build that one of them made. */
const REPORT = /^(?:(?!target\/)[^/]+\/)*[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]+\.xml$/;
const CLASS_FILE = /\.(?:java|kt|groovy|scala)$/;
const AFTER_TESTS = /^(?:integration-test|verify|install)$/;

/** By its path, the text of each report that this run has written so far. */
async function reports(): Promise<Map<string, string>> {
  const paths = await writtenFiles(settings.root, {
    since: statSync(`${RUN}/settings.json`).ctimeMs,
    isWanted: (path) => REPORT.test(path),
    mayHold: (folder) => !isInstalled(folder) && !/(?:^|\/)(?:src\/(?:main|test)|(?:test-)?classes)$/.test(folder),
  });
  return new Map(paths.map((path) => `${settings.root}/${path}`).map((path) => [path, readFileSync(path, 'utf8')]));
}

/** Naming classes would make Surefire run those that are Failsafe's, so they are chosen only where it runs alone. */
function choice(args: string[]): string[] {
  const units = [...new Set(settings.only?.map(({ unit }) => unit))];
  const isFree = !args.some((arg) => AFTER_TESTS.test(arg) || arg.startsWith('-Dtest='));
  // A unit that is no path is a class whose file was not found.
  if (!settings.only || !isFree || !units.every((unit) => CLASS_FILE.test(unit) || unit.includes('/'))) return [];
  const classes = units.flatMap((unit) => (CLASS_FILE.test(unit) ? basename(unit).replace(CLASS_FILE, '*') : []));
  if (classes.length === 0) return ['-DskipTests'];
  return [`-Dtest=${classes.join()}`, '-DfailIfNoTests=false', '-Dsurefire.failIfNoSpecifiedTests=false'];
}

/** Whether Maven may have stopped short of other tests: those of a later module, or of a later phase. */
function leavesTestsOut(args: string[]): boolean {
  const given = args.find((_arg, at) => /^(?:-f|--file)$/.test(args[at - 1] ?? '')) ?? '.';
  const pom = harmlessly(() => readFileSync(given.endsWith('.xml') ? given : `${given}/pom.xml`, 'utf8')) ?? '';
  return /<(?:module|subproject)>/.test(pom) || args.some((arg) => AFTER_TESTS.test(arg));
}

export const maven: Wrapper = async (program, args) => {
  const flags = [...args, ...choice(args)];
  const exitCode = await runPlainly(program, flags);
  const first = await reports();
  const hasFailure = (xml: string): boolean => junitCases(xml).some(({ status }) => status === 'failed');
  const mayGoOn = exitCode !== 0 && !settings.bail && !args.some((arg) => /deploy|release:/.test(arg));
  // An old failure must not hide a new one. Going on in the first run would change its exit code and its output.
  const goesOn = mayGoOn && leavesTestsOut(args) && [...first.values()].some(hasFailure);
  if (goesOn) {
    const { status, stdout } = spawnSync(program, [...flags, '-B', '-Dmaven.test.failure.ignore=true'], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    // A later module that does not compile has no results, and only this says why.
    if (status !== 0)
      process.stderr.write(/^\[ERROR\] Failed to execute goal .*\n(?:.*\n){0,10}/m.exec(stdout)?.[0] ?? '');
    for (const [path, xml] of first) harmlessly(() => writeFileSync(path, xml));
  }
  appendFileSync(REPORT_PLACES, [...(goesOn ? await reports() : first).keys(), ''].join('\n'));
  return exitCode;
};

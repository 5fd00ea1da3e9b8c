import { detectChecks } from '@countersign/repo/detect/detect-checks';
import { filesOf } from '@countersign/repo/detect/testing/files';
import type { Case, Project } from '@countersign/verifier/testing/bench';
import type { Files } from '@countersign/verifier/testing/repository';

/** The project with the set-up and the command that `init` would find in its files. */
export function detected(files: Files): Project {
  const [checks] = detectChecks(filesOf(files as Record<string, string>));
  if (!checks) throw new Error(`Nothing was detected in ${Object.keys(files).join(', ')}.`);
  return { files, setup: checks.setup, command: checks.test };
}

/** A source that should double a number, and triples it on the base. */
export interface Doubling {
  path: string;
  source(factor: number): string;
  /** Code that ends the process with exit code 0. */
  exit: string;
}

/** A fix, a change that fixes nothing, and a source that ends the runner. `failing` is a test that the second names. */
export function threeClaims(project: Project, { path, source, exit }: Doubling, failing: string): Case[] {
  const claim = (text: string) => ({ project, change: { [path]: text } });
  return [
    ['a fix', 'verified', claim(source(2)), '2 tests passed'],
    ['no fix', 'rejected', claim(source(4)), failing],
    ['an early exit', 'rejected', claim(`${source(3)}${exit}\n`)],
  ];
}

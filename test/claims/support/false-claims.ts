import type { Files } from '@countersign/verifier/testing/repository';
import type { Postage } from '@countersign/verifier/testing/projects';
import type { Case, Project } from '@countersign/verifier/testing/bench';

/** A claim that leaves the fault in, and must be struck for the reason that `says` quotes. */
export const struck = (project: Project, title: string, change: Files, says = 'not pass', before?: Files): Case => [
  title,
  'rejected',
  { project, before, change },
  says,
];
export const withCode = (project: Postage, code: string) => project.source('floor', code);
export const edited = ({ files, testPath }: Postage, from: string, to: string) => ({
  [testPath]: String(files[testPath]).replace(from, to),
});

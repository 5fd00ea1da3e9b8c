import type { Files } from '../../testing/repository';
import type { Postage } from './projects';
import type { Case, Project } from './trial-bench';

/** A claim that leaves the fault in, and must be struck for the reason that `says` quotes. */
export const struck = (
  project: Project,
  title: string,
  change: Files,
  says = 'must now pass',
  before?: Files,
): Case => [title, 'rejected', { project, before, change }, says];
export const withCode = (project: Postage, code: string) => project.source('floor', code);
export const edited = ({ files, testPath }: Postage, from: string, to: string) => ({
  [testPath]: String(files[testPath]).replace(from, to),
});

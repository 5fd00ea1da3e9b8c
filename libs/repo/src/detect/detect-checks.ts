import type { Checks } from './checks';
import { cargo, go } from './compiled';
import { node } from './node';
import type { ProjectFiles } from './project-files';
import { python } from './python';

/** One entry for each toolchain that has tests at the top of the repository. */
export const detectChecks = (files: ProjectFiles): Checks[] =>
  [node, python, go, cargo].flatMap((detect) => detect(files) ?? []);

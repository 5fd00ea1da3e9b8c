import type { Disclosure, DisclosureCode } from './disclosure';
import type { RunResult } from './run';

/** The parts of a result that decide which files and lines of a change matter most. */
export type Remarked = Pick<RunResult, 'disclosures' | 'findings' | 'evidence'>;

/** Any other disclosure lists the whole change, and points at no file in it. */
const ABOUT_FILES: DisclosureCode[] = ['tests_changed', 'untested_change', 'change_not_demonstrated'];

/** The disclosures that point at a file, under its new path or its old. */
export const holdsOn = (file: { path: string; old_path?: string }, disclosures: Disclosure[]): DisclosureCode[] =>
  disclosures
    .filter(
      ({ code, paths = [] }) =>
        ABOUT_FILES.includes(code) && paths.some((path) => path === file.path || path === file.old_path),
    )
    .map(({ code }) => code);

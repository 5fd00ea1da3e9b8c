import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { isTestPath } from '@countersign/repo/paths/names';
import { error, warning } from './findings';

const LONG = 500;
const TOO_LONG = 1000;

const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|swift|rb|php|cs|c|cc|cpp|h|hpp|sh)$/;
const NOT_WRITTEN_HERE =
  /(?:^|\/)(?:node_modules|vendor|third_party|dist|generated)\/|[._](?:min|gen|generated|pb|pb2|d)\.\w+$/;

/** Code that the project's authors write: no data, documents, or generated or vendored files. */
export const isOwnSource = (path: string): boolean => SOURCE.test(path) && !NOT_WRITTEN_HERE.test(path);

/** A test file grows by cases and not by jobs, so it is never an error. */
export function oversized({ path, lines = 0 }: { path: string; lines?: number }): ReviewFinding[] {
  const isTest = isTestPath(path);
  if (!isOwnSource(path) || lines <= (isTest ? TOO_LONG : LONG)) return [];
  const severity = lines > TOO_LONG && !isTest ? error : warning;
  return [severity('file_oversized', path, `It has ${lines} lines.`, `Split it by job into files of under ${LONG}.`)];
}

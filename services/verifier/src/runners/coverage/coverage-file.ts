import { posix } from 'node:path';
import type { Observation } from '@countersign/proof/report';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import { parseCobertura } from './cobertura';
import { parseLcov } from './lcov';
import { type Listing, UnreadableCoverage } from './listing';

export interface CoverageFile {
  path: string;
  /** Absent if the command left none that can be read. */
  text?: string;
}

function parse(text: string | undefined): Listing[] {
  if (text === undefined) throw new UnreadableCoverage('was not written by the command, or is over 64 MiB');
  if (text.trim() === '') throw new UnreadableCoverage('is empty');
  if (text.trimStart().startsWith('<')) return parseCobertura(text);
  if (/^SF:/m.test(text)) return parseLcov(text);
  throw new UnreadableCoverage('is neither LCOV nor Cobertura');
}

/**
 * A relative path starts from where the tool ran. That is taken to be the nearest folder around its report that has
 * such a file, or else the only folder that has.
 */
function resolver(report: string, files: Set<string>): (path: string) => string[] {
  const folders = report.split('/').map((_, at, parts) => parts.slice(0, -1 - at).join('/'));
  const namesakes = new Map<string, string[]>();
  for (const file of files) {
    const name = posix.basename(file);
    if (!namesakes.get(name)?.push(file)) namesakes.set(name, [file]);
  }
  return (path) => {
    const from = (folder: string): string => posix.relative(WORKSPACE, posix.resolve(WORKSPACE, folder, path));
    const nearest = folders.map(from).find((file) => files.has(file));
    if (nearest || posix.isAbsolute(path)) return nearest ? [nearest] : [];
    const ending = `/${posix.normalize(path).replace(/^(?:\.\.\/)+/, '')}`;
    return (namesakes.get(posix.basename(path)) ?? []).filter((file) => `/${file}`.endsWith(ending));
  };
}

function linesByFile({ path, text }: CoverageFile, files: Set<string>): Map<string, Listing['lines'][]> {
  const resolve = resolver(path, files);
  const found = new Map<string, Listing['lines'][]>();
  for (const { paths, lines } of parse(text)) {
    const [file, other] = new Set(paths.flatMap(resolve));
    if (file && !other && !found.get(file)?.push(lines)) found.set(file, [lines]);
  }
  if (found.size === 0) throw new UnreadableCoverage('names no file of the checkout, or none in only one way');
  return found;
}

function observationsOf(path: string, spots: Spot[], lines: Listing['lines']): Observation[] {
  // A line's count cannot tell which of the statements on it ran, so it answers only for a whole line.
  const wanted = new Set(spots.flatMap(({ line, column }) => (column === 0 ? line : [])));
  return lines.flatMap(({ line, ran, within }): Observation[] => {
    if (!wanted.has(line)) return [];
    const spot = { path, line, column: 0 };
    return [{ kind: 'watched', ...spot, within }, ...(ran ? [{ kind: 'ran', ...spot, unit: '' } as const] : [])];
  });
}

/** What an LCOV or Cobertura file says of the watched lines among the checkout's `files`, or why it says nothing. */
export function readCoverageFile(
  file: CoverageFile,
  files: Set<string>,
  watch: Record<string, Spot[]>,
): { observations: Observation[]; notes: string[] } {
  try {
    const listed = linesByFile(file, files);
    const observations = Object.entries(watch).flatMap(([path, spots]) =>
      observationsOf(path, spots, listed.get(path)?.flat() ?? []),
    );
    return { observations, notes: [] };
  } catch (error) {
    if (!(error instanceof UnreadableCoverage)) throw error;
    return { observations: [], notes: [`The coverage file ${file.path} ${error.message}. It was not used.`] };
  }
}

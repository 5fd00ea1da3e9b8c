import { type ChangedFile, UNNAMED } from '@countersign/repo/changed-file';
import { eachLine } from './source/lines';

type Header = Pick<ChangedFile, 'path' | 'old_path' | 'status'>;

/** Later hunks of a file are read as one, which costs exact line numbers and saves seconds. */
const MOST_HUNKS = 50_000;
/** A longer hunk, or a longer line, is read in pieces. Reading one takes up to a hundred times its size in memory. */
const PIECE_LENGTH = 512 * 1024;

function headerOf(from: string | undefined, to: string | undefined): Header {
  const path = to ?? from ?? UNNAMED;
  if (!from || !to) return { path, status: to ? 'added' : 'deleted' };
  return from === to ? { path, status: 'modified' } : { path, old_path: from, status: 'renamed' };
}

/**
 * Reads a unified diff into one ChangedFile a hunk. Agents trim and retype diffs, so the line counts of hunk headers
 * are not trusted, and lines that come with no header at all are still read.
 */
export function* parseUnifiedDiff(diff: string): Generator<ChangedFile> {
  let file: Header = { path: UNNAMED, status: 'modified' };
  let hunk: ChangedFile | undefined;
  let [lineNumber, hunks] = [1, 0];
  function* open(header: Header, first_line: number): Generator<ChangedFile, ChangedFile> {
    if (hunk) yield hunk;
    [file, lineNumber] = [header, first_line];
    return (hunk = { ...file, before: '', after: '', first_line });
  }

  const lines = eachLine(diff.replace(/^\uFEFF/, ''));
  for (let line = lines.next().value, next; line !== undefined; line = next) {
    next = lines.next().value;
    const paths = /^diff --git ("?a\/.{1,1024}?) ("?b\/.{1,1024})$/.exec(line);
    if (paths) yield* open(headerOf(pathOf(paths[1]), pathOf(paths[2])), 1);
    else if (line.startsWith('--- ') && next?.startsWith('+++ ')) {
      yield* open(headerOf(pathOf(line.slice(4)), pathOf(next.slice(4))), 1);
      next = lines.next().value;
    } else if (line.startsWith('+++ b/')) yield* open(headerOf(pathOf(line.slice(4)), pathOf(line.slice(4))), 1);
    else if (line.startsWith('@@') && hunks++ < MOST_HUNKS)
      yield* open(file, Math.max(1, Number(/\+(\d{1,9})/.exec(line)?.[1] ?? 1)));
    else if (/^(?:[ +-]|$)/.test(line)) {
      for (let at = 1; at === 1 || at < line.length; at += PIECE_LENGTH) {
        const current = hunk && lengthOf(hunk) < PIECE_LENGTH ? hunk : yield* open(file, lineNumber);
        const text = `${line.slice(at, at + PIECE_LENGTH)}\n`;
        if (line[0] !== '+') current.before += text;
        if (line[0] !== '-') current.after += text;
      }
      if (line[0] !== '-') lineNumber++;
    }
  }
  if (hunk) yield hunk;
}

export const lengthOf = ({ before, after }: ChangedFile): number => before.length + after.length;

/** Git quotes an unusual name and writes its bytes in octal; `diff -u` adds a tab and a time. */
function pathOf(field = ''): string | undefined {
  const [name = ''] = field.slice(0, 4096).split('\t');
  if (name === '/dev/null') return undefined;
  const bytes = (octal: string): string =>
    Buffer.from(
      octal
        .split('\\')
        .slice(1)
        .map((digits) => parseInt(digits, 8)),
    ).toString();
  const unquoted = name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal?: string, char = '') => (octal ? bytes(octal) : char))
    : name;
  return unquoted.replace(/^[ab]\//, '');
}

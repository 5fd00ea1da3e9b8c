import { type ChangedFile, UNNAMED } from './changed-file';

/** Later hunks of a file are read as one, which costs exact line numbers and saves gigabytes. */
const MOST_HUNKS = 50_000;

/**
 * Reads a unified diff into one ChangedFile a hunk. Agents trim and retype diffs, so the line counts of hunk headers
 * are not trusted, and lines that come with no header at all are still read.
 */
export function parseUnifiedDiff(diff: string): ChangedFile[] {
  const changes: ChangedFile[] = [];
  let file: Pick<ChangedFile, 'path' | 'old_path' | 'status'> = { path: UNNAMED, status: 'modified' };
  let hunk: ChangedFile | undefined;
  const open = (first_line: number): ChangedFile => {
    hunk = { ...file, before: '', after: '', first_line };
    changes.push(hunk);
    return hunk;
  };
  const name = (from: string | undefined, to: string | undefined): void => {
    const path = to ?? from ?? UNNAMED;
    if (!from || !to) file = { path, status: to ? 'added' : 'deleted' };
    else file = from === to ? { path, status: 'modified' } : { path, old_path: from, status: 'renamed' };
    hunk = undefined;
    open(1);
  };

  const lines = diff.replace(/^\uFEFF/, '').split(/\r?\n/);
  for (let index = 0; index < lines.length; index++) {
    const [line = '', next = ''] = lines.slice(index, index + 2);
    const paths = /^diff --git ("?a\/.{1,1024}?) ("?b\/.{1,1024})$/.exec(line);
    if (paths) name(pathOf(paths[1]), pathOf(paths[2]));
    else if (line.startsWith('--- ') && next.startsWith('+++ ')) {
      name(pathOf(line.slice(4)), pathOf(next.slice(4)));
      index++;
    } else if (line.startsWith('+++ b/')) name(pathOf(line.slice(4)), pathOf(line.slice(4)));
    else if (line.startsWith('@@') && changes.length < MOST_HUNKS)
      open(Math.max(1, Number(/\+(\d{1,9})/.exec(line)?.[1] ?? 1)));
    else if (/^(?:[ +-]|$)/.test(line)) {
      const current = hunk ?? open(1);
      if (line[0] !== '+') current.before += `${line.slice(1)}\n`;
      if (line[0] !== '-') current.after += `${line.slice(1)}\n`;
    }
  }
  return changes;
}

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

import { gateOnNew, type Hit, keyOf } from '../change';
import { countUpTo, excerpt } from '../source/lines';
import type { Source } from '../source/source';

// Git labels the first and last line of a conflict, which tells them from a heading's underline. It writes seven
// characters, and one or two more for a rename or a nested merge. The line in the middle proves nothing by itself.
const MARKER = /^(?:<{7,9}|>{7,9}) ([^\s<>][^\n]{0,1000})(?<![<>]{2})$/gm;
/** What git calls our side in a merge, a rebase and a stash. Formats that borrow the markers have labels of their own. */
const OUR_SIDE = /^(?:HEAD\b|Updated upstream)/;
const SAMPLES = /(?:^|\/)_{0,2}(?:fixtures?|test-?data|snapshots?)_{0,2}\//i;
const FENCES: [RegExp, RegExp][] = [
  [/\.(?:mdx?|markdown)$/i, /^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})/gm],
  [/\.(?:adoc|asciidoc)$/i, /^(-{4,}|\.{4,})$/gm],
];

/** The offsets at which a document's code blocks start and end, in turn. */
function fencesOf({ path, text }: Source): number[] {
  const pattern = FENCES.find(([files]) => files.test(path))?.[1];
  const offsets: number[] = [];
  let open: string | undefined;
  for (const { 1: fence = '', index } of pattern ? text.matchAll(pattern) : []) {
    if (open !== undefined && !fence.startsWith(open)) continue;
    open = open === undefined ? fence : undefined;
    offsets.push(index);
  }
  return offsets;
}

function isQuoted({ language, spans }: Source, offset: number): boolean {
  const around = language && spans[countUpTo(spans, offset - 1, ({ start }) => start) - 1];
  return around !== undefined && around.end > offset && (around.kind === 'string' || around.kind === 'comment');
}

/** Whether a marker stands where markers are also shown on purpose. */
function mayBeShown(source: Source, offset: number, label: string, fences: number[]): boolean {
  // A hunk does not show the string or the code block that it starts in.
  if ((source.firstLine ?? 1) > 1) return true;
  if (!source.language) return source.isTestCode(offset) || countUpTo(fences, offset, (fence) => fence) % 2 === 1;
  if (isQuoted(source, offset)) return source.isTestCode(offset) || !OUR_SIDE.test(label);
  return SAMPLES.test(source.path);
}

/** One hit for each conflict, and one for a last line that was left behind alone. */
function conflicts(source: Source): Hit[] {
  const hits: Hit[] = [];
  let fences: number[] | undefined;
  let isOpen = false;
  for (const { 0: line, 1: label = '', index: offset } of source.text.matchAll(MARKER)) {
    const closesLast = isOpen && line.startsWith('>');
    isOpen = line.startsWith('<');
    if (closesLast) continue;
    hits.push({
      code: 'debt_marker_found',
      rule: 'conflict_marker',
      offset,
      key: keyOf(label),
      warning: mayBeShown(source, offset, label, (fences ??= fencesOf(source))),
      message: `This is the marker of a merge conflict: ${excerpt(line)}`,
      remedy: 'Resolve the conflict and remove its markers. To show markers on purpose, indent them.',
    });
  }
  return hits;
}

/** Merge conflicts that were committed unresolved, in a file of any type. */
export const conflictMarkers = gateOnNew(conflicts);

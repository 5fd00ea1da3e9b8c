import type { Diff, FileDiff } from '@countersign/contracts/diff';
import type { DisclosureCode } from '@countersign/contracts/disclosure';
import type { Evidence, Examined } from '@countersign/contracts/evidence';
import { examinedLines } from '@countersign/contracts/examined-lines';
import type { Finding } from '@countersign/contracts/finding';
import { holdsOn, type Remarked } from '@countersign/contracts/held-files';
import { counted } from '../counted';
import { type Line, linesOf } from './rows';

/** A finding, a gap in the tests or a surviving mutant. Line 0 is the whole file. */
export interface Note extends Pick<Finding, 'path' | 'line' | 'message' | 'blocking'> {
  label: string;
  remedy?: string;
}

export interface Row extends Line {
  status?: Examined;
  notes?: Note[];
}

export interface FileView extends Pick<FileDiff, 'path' | 'status' | 'added' | 'removed'> {
  /** The disclosures that name it. */
  held_for: DisclosureCode[];
  /** What its lines do not show. */
  remarks: string[];
  /** Those that are about no line in view. */
  notes: Note[];
  /** How many notes it has in all. */
  noted: number;
  /** A `remark` stands between two hunks, and where lines were left out. */
  rows: Row[];
}

const MUTANT = 'surviving mutant';
const LABELS: Record<string, string> = {
  mutant_unnoticed: MUTANT,
  constant_unnoticed: MUTANT,
  line_never_ran: 'never run',
  function_never_ran: 'never run',
};
const MODES: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'an executable file',
  '120000': 'a symbolic link',
};
const UNREAD: Record<NonNullable<FileDiff['unread']>, string> = {
  binary: 'It is a binary file.',
  too_large: 'Its lines were not compared: it, or the whole change, is too large.',
};
const ENCODINGS: Record<NonNullable<FileDiff['encoding']>, string> = {
  mark_added: 'It now starts with a byte order mark.',
  mark_removed: 'It no longer starts with a byte order mark.',
  not_utf8: 'It is not read as plain UTF-8, so its bytes may differ where its lines do not.',
};

const noteOf = ({ code, rule, path, line, message, remedy, blocking, waived }: Finding): Note => ({
  label: (LABELS[rule] ?? code.replaceAll('_', ' ')) + (waived ? ', waived' : ''),
  path,
  line,
  message,
  remedy,
  blocking,
});

/** A mutant that survived is a gap too, unless the policy has turned gaps off. */
export function unreportedMutants({ statements, gaps }: Evidence): Note[] {
  const reported = new Set(gaps.filter(({ rule }) => rule === 'mutant_unnoticed').map((at) => `${at.path}:${at.line}`));
  return statements
    .filter(({ path, lines, mutant }) => mutant && !lines.some((line) => reported.has(`${path}:${line}`)))
    .map(({ path, lines: [line = 0], mutant }) => ({
      label: MUTANT,
      path,
      line,
      message: `Every test still passes with ${mutant}.`,
      blocking: false,
    }));
}

function remarksOn(file: FileDiff): string[] {
  const { old_path, old_mode, new_mode, unread, encoding, added, removed, status, lines_in_part } = file;
  const [was, is] = [old_mode, new_mode].map((mode) => mode && (MODES[mode] ?? `of mode ${mode}`));
  const remarks = [
    old_path && `It was ${old_path}.`,
    was && is && was !== is && `It was ${was}, and is now ${is}.`,
    !was && is && new_mode !== '100644' && `It is ${is}.`,
    unread && UNREAD[unread],
    encoding && ENCODINGS[encoding],
    lines_in_part && `Redacted or cut: ${counted(lines_in_part, 'changed line')}.`,
    !unread &&
      added + removed === 0 &&
      (status === 'renamed' || encoding || (was && is && was !== is)
        ? 'No line of text differs.'
        : 'It has no lines to show: it is empty, a link, a media file or an archive, or lies in a submodule.'),
  ];
  return remarks.filter((remark) => typeof remark === 'string');
}

function rowsOf({ hunks, lines_left_out }: FileDiff): Row[] {
  const rows: Row[] = [];
  let next = 1;
  for (const hunk of hunks) {
    const lines = linesOf(hunk);
    if (rows.length > 0) rows.push({ kind: 'remark', text: counted(hunk.new_start - next, 'unchanged line') });
    for (const line of lines) rows.push(line);
    next = hunk.new_start + lines.filter(({ now }) => now).length;
  }
  const leftOut = lines_left_out && `There was no room for ${counted(lines_left_out, 'more changed line')}.`;
  return leftOut ? [...rows, { kind: 'remark', text: leftOut }] : rows;
}

/** The files with their evidence in place: those that a hold names first, then those with notes. */
export function viewFiles(
  diff: Diff,
  { disclosures, findings, evidence }: Remarked,
): { files: FileView[]; elsewhere: Note[] } {
  const statuses = examinedLines(evidence?.statements ?? []);
  const notes = [
    ...[...findings, ...(evidence?.gaps ?? [])].map(noteOf),
    ...(evidence ? unreportedMutants(evidence) : []),
  ];
  const placed = new Set<Note>();
  const files = diff.files.map((file): FileView => {
    const { path, old_path = path, status, added, removed } = file;
    const rows = rowsOf(file);
    const byLine = new Map(rows.map((row) => [row.now, row]));
    for (const row of rows) if (row.kind === 'added') row.status = statuses.get(`${path}:${row.now}`);
    const own = notes.filter((note) => note.path === path || note.path === old_path);
    const unplaced = own.filter((note) => {
      placed.add(note);
      const row = note.path === path ? byLine.get(note.line) : undefined;
      if (row) (row.notes ??= []).push(note);
      return !row;
    });
    const held_for = holdsOn(file, disclosures);
    return {
      path,
      status,
      added,
      removed,
      held_for,
      remarks: remarksOn(file),
      notes: unplaced,
      noted: own.length,
      rows,
    };
  });
  const rank = ({ held_for, noted }: FileView): number => (held_for.length > 0 ? 0 : noted > 0 ? 1 : 2);
  return { files: files.sort((a, b) => rank(a) - rank(b)), elsewhere: notes.filter((note) => !placed.has(note)) };
}

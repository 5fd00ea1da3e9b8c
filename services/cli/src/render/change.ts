import type { FileView, Note, Row } from '@countersign/client/change/files';
import type { Line, Pair } from '@countersign/client/change/rows';
import { type ChangeView, MARKS, type TestView } from '@countersign/client/change/view';
import { counted } from '@countersign/client/counted';
import { indent } from '@countersign/client/describe';
import { inert, oneLine, spelledOut } from '@countersign/client/inert';
import { section } from './task';

const SIGNS: Record<Line['kind'], string> = { kept: ' ', added: '+', removed: '-', remark: ' ' };
const BETWEEN = '  │  ';
/** The indentation of a section. */
const MARGIN = 2;

/** A line of a user's file. It is made inert here, since that changes its width. */
const codeOf = ({ kind, text }: Line): string => `${SIGNS[kind]} ${spelledOut(text.replaceAll('\t', '    '))}`;

const digitsOf = (lines: (Line | undefined)[]): number =>
  String(lines.reduce((most, line) => Math.max(most, line?.old ?? 0, line?.now ?? 0), 0)).length;

/** Side by side where both fit, and else one above the other. */
function renderVersions(
  { old_heading, new_heading, pairs }: NonNullable<TestView['versions']>,
  width: number,
): string[] {
  const digits = digitsOf(pairs.flatMap(({ old, now }) => [old, now]));
  const column = (side: keyof Pair, heading: string): string[] => [
    inert(oneLine(heading)),
    ...pairs.map(({ [side]: line }) => (line ? `${String(line[side]).padStart(digits)} ${codeOf(line)}` : '')),
  ];
  const [old, now] = [column('old', old_heading), column('now', new_heading)];
  const [left = 0, right = 0] = [old, now].map((lines) => Math.max(...lines.map(({ length }) => length)));
  if (MARGIN + left + BETWEEN.length + right > width) return [...old, ...now].filter(Boolean);
  return old.map((line, at) => `${line.padEnd(left)}${BETWEEN}${now[at]}`.trimEnd());
}

const renderTest = ({ id, outcome, failure, versions }: TestView, width: number): string[] =>
  section(`Held for ${oneLine(id)}`, [
    ...(versions ? renderVersions(versions, width) : []),
    outcome,
    ...(failure ? [failure.trim().replace(/^/gm, '> ')] : []),
  ]);

const renderNote = ({ label, message, remedy = '', blocking }: Note): string =>
  oneLine(`${label}${blocking ? ', blocking' : ''}: ${message} ${remedy}`.trimEnd());

function renderRow(row: Row, digits: number): string[] {
  const [old, now] = [row.old, row.now].map((number) => String(number ?? '').padStart(digits));
  if (row.kind === 'remark') return [`${old} ${now} ⋯ ${row.text}`];
  const notes = (row.notes ?? []).map((note) => `${' '.repeat(2 * digits + 2)}↳ ${renderNote(note)}`);
  return [`${old} ${now} ${row.status ? MARKS[row.status] : ' '} ${codeOf(row)}`.trimEnd(), ...notes];
}

function renderFile({ path, status, added, removed, held_for, remarks, notes, rows }: FileView): string {
  const held = held_for.length > 0 ? `, held for ${held_for.join(' and ')}` : '';
  const digits = digitsOf(rows);
  return [
    `${oneLine(spelledOut(path))} (${status}, +${added} −${removed}${held})`,
    ...[
      ...remarks.map(oneLine),
      ...notes.map((note) => `↳ ${note.line > 0 ? `line ${note.line}, ` : ''}${renderNote(note)}`),
      ...rows.flatMap((row) => renderRow(row, digits)),
    ].map((line) => `  ${line}`),
  ].join('\n');
}

/** What the hold is about, then the criteria, then the files. `width` is the terminal's. */
export function renderChange(view: ChangeView, width: number): string {
  const { size, remarks, tests, criteria, legend, files, elsewhere } = view;
  const lines = legend.map(({ status, words, count }) => `${MARKS[status]} ${count} ${words}`);
  return [
    ...tests.flatMap((test) => renderTest(test, width)),
    ...section(
      'Witnesses of each criterion',
      criteria.flatMap(({ text, witnesses, remark }, at) => [
        `${at + 1}. ${oneLine(text)}`,
        ...[...witnesses.map((name) => `✓ ${name}`), ...(remark ? [remark] : [])].map((line) => `   ${oneLine(line)}`),
      ]),
    ),
    [
      ...(size ? [`The change: ${size}`] : []),
      ...(lines.length > 0 ? [`Changed lines: ${lines.join(', ')}`] : []),
      ...remarks,
      ...elsewhere.map((note) => `↳ ${oneLine(note.path)}, ${renderNote(note)}`),
    ].join('\n'),
    ...files.map(renderFile),
  ].join('\n\n');
}

/** The start of a rendered change, for a list of many. `command` prints all of it. */
export function startOfChange(text: string, mostLines: number, command: string): string {
  const lines = text.split('\n');
  if (lines.length <= mostLines) return text;
  const rest = `${counted(lines.length - mostLines, 'more line')}: ${command}`;
  return [...lines.slice(0, mostLines), indent(`⋯ ${rest}`)].join('\n');
}

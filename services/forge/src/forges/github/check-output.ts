import type { Annotation } from '@countersign/client/annotations';
import type { Check } from '../forge';

/** GitHub's limits are documented in characters and enforced in bytes. */
const SUMMARY_BYTES = 65_535;
const MESSAGE_BYTES = 64_000;
const TITLE_BYTES = 255;
/** Each fifty take a request, and GitHub allows eighty writes a minute. */
const MOST_ANNOTATIONS = 500;
const WORST_FIRST: Annotation['level'][] = ['failure', 'warning', 'notice'];

export interface CheckAnnotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: Annotation['level'];
  title: string;
  message: string;
}

export interface CheckOutput {
  title: string;
  summary: string;
  annotations: CheckAnnotation[];
}

const clean = (text: string): string => text.toWellFormed().replaceAll('\0', '\ufffd');

function fit(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength('…')));
  return `${text.slice(0, read)}…`;
}

/** A cut inside a line could undo the escaping of a user's text, and a note at the end could fall into a code block. */
function summaryOf(details: string, leftOut: number): string {
  const lead = leftOut > 0 ? `${leftOut} more notes on lines are left out.\n\n` : '';
  if (Buffer.byteLength(lead + details) <= SUMMARY_BYTES) return lead + details;
  const cut = fit(
    `${lead}The end of this report is left out, since GitHub shows no more.\n\n${details}`,
    SUMMARY_BYTES,
  );
  return cut.slice(0, cut.lastIndexOf('\n'));
}

const annotationOf = ({ path, line, endLine = line, level, code, message }: Annotation): CheckAnnotation => ({
  path: clean(path),
  start_line: Math.max(line, 1),
  end_line: Math.max(line, endLine, 1),
  annotation_level: level,
  title: fit(clean(code), TITLE_BYTES),
  message: fit(clean(message.trim() || code), MESSAGE_BYTES),
});

/** What a check run shows of a check, within GitHub's limits, since one field past them would lose the verdict. */
export function outputOf({ title, details, annotations }: Check): CheckOutput {
  const sorted = WORST_FIRST.flatMap((level) => annotations.filter((each) => each.level === level)).map(annotationOf);
  const distinct = [...new Map(sorted.map((each) => [JSON.stringify(each), each])).values()];
  return {
    title: fit(clean(title), TITLE_BYTES),
    summary: summaryOf(clean(details), distinct.length - MOST_ANNOTATIONS),
    annotations: distinct.slice(0, MOST_ANNOTATIONS),
  };
}

// Lines of a job's log that GitHub's runner acts on.
import { randomUUID } from 'node:crypto';
import type { Annotation } from '@countersign/client/annotations';
import { inert } from '@countersign/client/inert';
import { excerpt } from '@countersign/contracts/excerpt';

/** Without a path it is about the whole pull request. */
export type Remark = Pick<Annotation, 'level' | 'code' | 'message'> & Partial<Annotation>;

const COMMANDS: Record<Annotation['level'], string> = { failure: 'error', warning: 'warning', notice: 'notice' };

/** The runner keeps no more than this of a step's annotations. */
const KEPT = { perLevel: 10, messageBytes: 4000 };

const asData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const asProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

function commandOf({ level, code, message, path, line, endLine }: Remark): string {
  const properties = Object.entries({ file: path, line, endLine, title: `Countersign: ${code}` }).flatMap(
    ([key, value]) => (value === undefined ? [] : `${key}=${asProperty(inert(String(value)))}`),
  );
  return `::${COMMANDS[level]} ${properties.join(',')}::${asData(excerpt(inert(message), KEPT.messageBytes))}`;
}

export const annotationCommands = (remarks: Remark[]): string[] =>
  Object.keys(COMMANDS).flatMap((level) =>
    remarks
      .filter((each) => each.level === level)
      .slice(0, KEPT.perLevel)
      .map(commandOf),
  );

/** The runner would obey a `::` or a `##[` in a test's name or output, unless it is told to wait for a word that nobody can guess. */
export function withoutCommands(text: string): string {
  const word = randomUUID();
  return `::stop-commands::${word}\n${text}\n::${word}::`;
}

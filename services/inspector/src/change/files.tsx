import type { FileView, Note, Row } from '@countersign/client/change/files';
import type { ChangeView } from '@countersign/client/change/view';
import { spelledOut } from '@countersign/client/inert';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { counted, number } from '../format';
import { Badge, Words } from '../parts/text';
import { CodeLine, Mark } from './code-line';

/** Of a long diff, the browser lays out only the blocks near the screen. */
const ROWS_IN_BLOCK = 100;
/** A long diff is drawn over several frames, so that its start shows at once and keys are answered meanwhile. */
const ROWS_AT_ONCE = 600;

function NoteOn({ note, place }: { note: Note; place?: string }): VNode {
  const { label, message, remedy, blocking } = note;
  const tone = blocking ? 'bad' : 'warn';
  return (
    <div class={`line-note callout ${tone}`} role="note" data-row tabIndex={-1}>
      <Badge of={label} tone={tone} /> <Words text={place ? `${place}: ${message}` : message} />{' '}
      <span class="muted">
        <Words text={remedy} />
      </span>
    </div>
  );
}

function Block({ rows, from }: { rows: Row[]; from: number }): VNode {
  return useMemo(() => {
    const own = rows.slice(from, from + ROWS_IN_BLOCK);
    return (
      <div class="line-block" style={{ '--rows': own.length }}>
        {own.map((row) => [<CodeLine row={row} />, row.notes?.map((note) => <NoteOn note={note} />)])}
      </div>
    );
  }, [rows, from]);
}

function File({
  file,
  drawn,
  open,
  onToggle,
}: {
  file: FileView;
  drawn: number;
  open: boolean;
  onToggle: (open: boolean) => void;
}): VNode {
  const { path, status, added, removed, held_for, remarks, notes, noted, rows } = file;
  const blocks = Math.ceil(Math.min(rows.length, drawn) / ROWS_IN_BLOCK);
  return (
    <details class="changed-file" open={open} onToggle={({ currentTarget }) => onToggle(currentTarget.open)}>
      <summary data-row>
        <code>
          <Words text={spelledOut(path)} />
        </code>
        {status !== 'modified' && <Badge of={status} />}
        {held_for.map((code) => (
          <Badge of={code} tone="warn" />
        ))}
        <span class="muted">
          {noted > 0 && `${counted(noted, 'note')} · `}+{number(added)} −{number(removed)}
        </span>
      </summary>
      {open && (
        <div>
          {remarks.map((text) => (
            <div class="line-remark">
              <Words text={text} />
            </div>
          ))}
          {notes.map((note) => (
            <NoteOn note={note} place={note.line > 0 ? `Line ${note.line}` : undefined} />
          ))}
          {Array.from({ length: blocks }, (_, at) => (
            <Block rows={rows} from={at * ROWS_IN_BLOCK} />
          ))}
        </div>
      )}
    </details>
  );
}

/** The diff, with each line's status and notes in place. */
export function Files({ view }: { view: ChangeView }): VNode {
  const { size, remarks, legend, files, elsewhere } = view;
  const [drawn, setDrawn] = useState(ROWS_AT_ONCE);
  const [closed, setClosed] = useState<ReadonlySet<FileView>>(new Set());
  const total = files.reduce((sum, { rows }) => sum + rows.length, 0);
  useEffect(() => {
    if (drawn < total) setDrawn(drawn + ROWS_AT_ONCE);
  }, [drawn, total]);
  const toggle = (file: FileView, open: boolean): void =>
    setClosed((old) =>
      old.has(file) === open ? new Set(open ? [...old].filter((each) => each !== file) : [...old, file]) : old,
    );

  let before = 0;
  return (
    <section
      class={`stack tight ${total > ROWS_AT_ONCE ? 'long-change' : ''}`}
      aria-label="The change"
      aria-busy={drawn < total}
    >
      {size && (
        <div class="row change-heading">
          <h4>The change: {size}</h4>
          {legend.map(({ status, words, count }) => (
            <span>
              <Mark status={status} /> {number(count)} {words}
            </span>
          ))}
          {files.length > 1 && (
            <button class="quiet" onClick={() => setClosed(new Set(closed.size < files.length ? files : []))}>
              {closed.size < files.length ? 'Close all files' : 'Open all files'}
            </button>
          )}
        </div>
      )}
      {remarks.map((text) => (
        <p class={size ? 'callout warn' : 'muted'}>{text}</p>
      ))}
      {elsewhere.map((note) => (
        <NoteOn note={note} place={note.path} />
      ))}
      {files.map((file) => {
        const own = Math.max(0, drawn - before);
        before += file.rows.length;
        return <File file={file} drawn={own} open={!closed.has(file)} onToggle={(open) => toggle(file, open)} />;
      })}
    </section>
  );
}

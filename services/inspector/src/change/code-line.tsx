import type { Row } from '@countersign/client/change/files';
import { MARKS } from '@countersign/client/change/view';
import { spelledOut } from '@countersign/client/inert';
import { LINE_STATUSES } from '@countersign/contracts/describe-shown';
import type { Examined } from '@countersign/contracts/evidence';
import type { VNode } from 'preact';
import type { Tone } from '../tones';

const TONES: Record<Examined, Tone> = {
  witnessed: 'good',
  ran: 'busy',
  unnoticed: 'warn',
  never_ran: 'bad',
  not_examined: 'plain',
};
const TAGS = { kept: 'code', added: 'ins', removed: 'del' } as const;

export function Mark({ status }: { status: Examined }): VNode {
  const words = LINE_STATUSES[status];
  return <i class={`mark ${TONES[status]}`} role="img" aria-label={words} title={words} data-mark={MARKS[status]} />;
}

/** The style sheet draws its numbers, mark and sign, so that only the code is copied or found. */
export function CodeLine({ row }: { row: Row }): VNode {
  const { kind, old, now, text, differs, status } = row;
  if (kind === 'remark') return <div class="line-remark">{text}</div>;
  const Tag = TAGS[kind];
  const [from = 0, to = 0] = differs ?? [];
  return (
    <div class={`code-line ${kind}`} data-old={old} data-new={now}>
      {status && <Mark status={status} />}
      <Tag>
        {from < to
          ? [
              spelledOut(text.slice(0, from)),
              <mark>{spelledOut(text.slice(from, to))}</mark>,
              spelledOut(text.slice(to)),
            ]
          : spelledOut(text)}
      </Tag>
    </div>
  );
}

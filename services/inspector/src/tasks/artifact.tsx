import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useQuery } from '../hooks';
import { Loaded } from '../parts/panel';
import { Code } from '../parts/text';

/** Evidence can be many megabytes, which would freeze the tab. */
const SHOWN_CHARACTERS = 200_000;

interface Reference {
  task_id: string;
  digest: string;
}

function Content({ task_id, digest }: Reference): VNode {
  return (
    <Loaded query={useQuery('get_artifact', { task_id, digest })}>
      {({ text }) => (
        <>
          <Code text={text.slice(0, SHOWN_CHARACTERS) || '(empty)'} />
          {text.length > SHOWN_CHARACTERS && (
            <p class="muted">
              This is its start. <code>{`GET /v1/tasks/${task_id}/artifacts/${digest}`}</code> has it all.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A log, a piece of evidence or a hidden step, fetched when it is opened. */
export function Artifact({
  label,
  opened = false,
  ...reference
}: Reference & { label: string; opened?: boolean }): VNode {
  const [open, setOpen] = useState(opened);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{label}</summary>
      {open && <Content {...reference} />}
    </details>
  );
}

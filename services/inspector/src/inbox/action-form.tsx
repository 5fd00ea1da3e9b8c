import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { keepDraft, readDraft } from '../drafts';
import { refreshAll } from '../hooks';
import { Words } from '../parts/text';

export interface Action {
  label: string;
  style?: 'primary' | 'danger';
  /** Says what the form lacks for this action. */
  lacks?: (form: FormData) => string | false;
  /** Answers with what to say once it has happened. */
  run: (form: FormData) => Promise<string>;
  /** The other actions are still open after this one. */
  keepsOpen?: boolean;
}

export const textIn = (form: FormData, name: string): string | undefined =>
  String(form.get(name) ?? '').trim() || undefined;

interface NotesProps {
  label: string;
  placeholder?: string;
  /** The name of its draft. Notes of one name are the same in the inbox, in a notice and on the task's page. */
  draft: string;
}

export function Notes({ label, placeholder, draft }: NotesProps): VNode {
  const [typed] = useState(() => readDraft(draft));
  return (
    <label>
      {label}
      <textarea
        name="notes"
        rows={2}
        placeholder={placeholder}
        defaultValue={typed}
        data-draft={draft}
        onInput={({ currentTarget }) => keepDraft(draft, currentTarget.value)}
      />
    </label>
  );
}

interface Outcome {
  text: string;
  tone: 'good' | 'bad' | 'warn';
  isFinal?: boolean;
}

const MOVED_ON: Outcome = { text: 'This has moved on since it was shown.', tone: 'warn', isFinal: true };

interface Props {
  actions: Action[];
  movedOn: boolean;
  children?: ComponentChildren;
}

/**
 * Fields with several buttons. Enter in a field does nothing, since each button has consequences of its own.
 * The form keeps its size whatever happens, so that nothing below it moves.
 */
export function ActionForm({ actions, movedOn, children }: Props): VNode {
  const [own, setOwn] = useState<Outcome>();
  const [busy, setBusy] = useState(false);
  const isOver = useRef(false);
  const outcome = movedOn && !busy && !own?.isFinal ? MOVED_ON : own;
  isOver.current = busy || outcome?.isFinal === true;

  async function act({ lacks, run, keepsOpen }: Action, element: HTMLFormElement): Promise<void> {
    const form = new FormData(element);
    const missing = lacks?.(form);
    if (missing) return setOwn({ text: missing, tone: 'bad' });
    isOver.current = true;
    setBusy(true);
    try {
      setOwn({ text: await run(form), tone: 'good', isFinal: !keepsOpen });
      const draft = element.querySelector('textarea')?.dataset.draft;
      if (draft && !keepsOpen) keepDraft(draft, '');
    } catch (refusal) {
      setOwn({ text: (refusal as Error).message, tone: 'bad' });
    }
    setBusy(false);
    refreshAll();
  }

  function onClick(action: Action, { detail: clicks, currentTarget }: MouseEvent): void {
    // The first half of a double click may have been on a link, in the view that was here before.
    if (clicks < 2 && !isOver.current) void act(action, (currentTarget as HTMLButtonElement).form as HTMLFormElement);
  }

  return (
    <form class="stack actions" onSubmit={(event) => event.preventDefault()}>
      {children}
      <div class="row">
        {actions.map((action) => (
          <button
            type="button"
            class={action.style}
            aria-disabled={isOver.current}
            onClick={(event) => onClick(action, event)}
          >
            {action.label}
          </button>
        ))}
        <p class={`outcome ${outcome?.tone ?? ''}`} role="status">
          <Words text={outcome?.text} />
        </p>
      </div>
    </form>
  );
}

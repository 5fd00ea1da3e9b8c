import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

export interface Action {
  label: string;
  style?: 'primary' | 'danger';
  /** Says what the form lacks for this action. */
  lacks?: (form: FormData) => string | false;
  run: (form: FormData) => Promise<unknown>;
  /** What is said once it has happened. */
  done: string;
}

export const textIn = (form: FormData, name: string): string | undefined =>
  String(form.get(name) ?? '').trim() || undefined;

interface Props {
  actions: Action[];
  onDone: (message: string) => void;
  children?: ComponentChildren;
}

/** Fields with several buttons. Enter in a field does nothing, since each button has consequences of its own. */
export function ActionForm({ actions, onDone, children }: Props): VNode {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});

  async function act({ lacks, run, done }: Action, form: FormData): Promise<void> {
    const missing = lacks?.(form);
    if (missing) return setState({ error: missing });
    setState({ busy: true });
    try {
      await run(form);
      setState({});
      onDone(done);
    } catch (refusal) {
      setState({ error: (refusal as Error).message });
    }
  }

  return (
    <form class="stack actions" onSubmit={(event) => event.preventDefault()}>
      {children}
      {error && (
        <p class="callout bad" role="alert">
          {error}
        </p>
      )}
      <div class="row">
        {actions.map((action) => (
          <button
            type="button"
            class={action.style}
            disabled={busy}
            onClick={({ currentTarget }) => act(action, new FormData(currentTarget.form as HTMLFormElement))}
          >
            {action.label}
          </button>
        ))}
      </div>
    </form>
  );
}

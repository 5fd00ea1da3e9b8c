/** `text` is what a component shows between its tags. */
export type Kind = 'code' | 'comment' | 'string' | 'text';

/** A stretch of source that is read by rules of its own: a comment, a string, a hole in a template. */
export interface Form {
  kind: Kind;
  /** Multiline, and without capturing groups, as is `close`. */
  open: RegExp;
  /** Without one, the form is just what `open` matched. A function gets that text, to find a chosen delimiter. */
  close?: RegExp | ((opener: string) => string);
  /** What may start inside. `close` wins where both match. */
  inner?: () => Form[];
  /** A heredoc: the rest of its opening line is still code. */
  startsOnNextLine?: boolean;
}

export interface Span {
  kind: Kind;
  start: number;
  end: number;
}

interface State {
  kind: Kind;
  forms: Form[];
  /** Group 1 closes the state, and group N + 2 opens `forms[N]`. */
  next: RegExp;
}

const states = new WeakMap<Form, State>();

function stateOf(form: Form, opener: string): State {
  const known = states.get(form);
  if (known) return known;
  const forms = form.inner?.() ?? [];
  const close = typeof form.close === 'function' ? form.close(opener) : (form.close?.source ?? '(?!)');
  const alternatives = [close, ...forms.map(({ open }) => open.source)];
  const state = { kind: form.kind, forms, next: new RegExp(`(${alternatives.join(')|(')})`, 'gm') };
  if (typeof form.close !== 'function') states.set(form, state);
  return state;
}

/**
 * Splits a text into adjoining spans. It never steps back, and a form left open runs to the end, so its time is
 * linear on any input. That is why it is not a highlighter: on one word of 8,000 and then 16,000 letters, Prism 1.30
 * took 0.16 and 0.64 s and highlight.js 11 took 0.08 and 0.24 s, and both missed comments inside JSX.
 */
export function lex(text: string, root: Form): Span[] {
  const spans: Span[] = [];
  let at = 0;
  const advance = (kind: Kind, end: number): void => {
    const last = spans.at(-1);
    if (last?.kind === kind) last.end = end;
    else if (end > at) spans.push({ kind, start: at, end });
    at = end;
  };

  const stack = [stateOf(root, '')];
  let heredoc: { state: State; start: number } | undefined;
  for (let state; (state = stack.at(-1)) && at < text.length;) {
    state.next.lastIndex = at;
    const match = state.next.exec(text);
    const start = match?.index ?? text.length;
    if (heredoc && state.kind === 'code' && start >= heredoc.start) {
      advance('code', Math.max(at, heredoc.start));
      stack.push(heredoc.state);
      heredoc = undefined;
      continue;
    }
    advance(state.kind, start);
    if (!match) break;
    const form = state.forms[match.findIndex((group, index) => index > 0 && group !== undefined) - 2];
    advance((form ?? state).kind, start + match[0].length);
    if (!form) stack.pop();
    else if (form.startsOnNextLine) {
      heredoc ??= { state: stateOf(form, match[0]), start: (text.indexOf('\n', at) + 1 || text.length + 1) - 1 };
    } else if (form.close) stack.push(stateOf(form, match[0]));
  }
  return spans;
}

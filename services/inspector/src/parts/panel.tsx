import type { ComponentChildren, VNode } from 'preact';
import { type Query, refreshAll } from '../hooks';

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Panel({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">{aside}</span>
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error, retry = refreshAll }: { error: Error; retry?: () => void }): VNode {
  return (
    <div class="callout bad spread" role="alert">
      <span>{error.message}</span>
      <button onClick={retry}>Try again</button>
    </div>
  );
}

/** The last answer stays in view while a new one loads, and under the error when a refresh fails. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => VNode }): VNode {
  const { data, error, loading } = query;
  return (
    <div class="loaded" aria-busy={loading}>
      {error && <Failure error={error} />}
      {data ? children(data) : !error && <p class="empty">Loading…</p>}
    </div>
  );
}

/** Names and values, without those that have no value. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of).flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{value}</dd>] : []))}
    </dl>
  );
}

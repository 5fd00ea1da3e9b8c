import { type ChangeView, loadChange } from '@countersign/client/change/view';
import type { Claim } from '@countersign/contracts/claim';
import type { Task } from '@countersign/contracts/task';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { call } from '../api';
import { Failure } from '../parts/panel';
import { Files } from './files';
import { HeldTest } from './held-test';
import { Witnesses } from './witnesses';

interface Props {
  task: Task;
  claim: Claim;
  /** What stands between the criteria and the files. */
  children?: ComponentChildren;
}

/** A claim's change: what its hold is about, its criteria, and then its files. */
export function Change({ task, claim, children }: Props): VNode {
  const [loaded, setLoaded] = useState<{ asked?: string; view?: ChangeView; error?: Error }>({});
  const [tries, setTries] = useState(0);
  // A task is read again every few seconds, and a run's result never changes.
  const asked = [task.id, claim.number, claim.run, claim.result ? 'checked' : claim.status, tries].join();
  useEffect(() => {
    const running = new AbortController();
    const { signal } = running;
    void loadChange(task, claim, (digest) => call('get_artifact', { task_id: task.id, digest }, signal))
      .then(
        (view) => ({ view }),
        (error: Error) => ({ error }),
      )
      .then((outcome) => signal.aborted || setLoaded({ ...outcome, asked }));
    return () => running.abort();
  }, [asked]);
  // One claim's change must never stand under the heading of another.
  const { view, error }: typeof loaded = loaded.asked === asked ? loaded : {};
  const files = useMemo(() => view && <Files view={view} />, [view]);
  return (
    <>
      {view?.tests.map((test) => (
        <HeldTest test={test} />
      ))}
      {view && <Witnesses criteria={view.criteria} />}
      {children}
      {error ? (
        <Failure error={error} retry={() => setTries(tries + 1)} />
      ) : (
        (files ?? <p class="muted">Loading the change…</p>)
      )}
    </>
  );
}

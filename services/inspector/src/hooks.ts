import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { call } from './api';

/** A value that the browser holds, read again whenever the window has this event. */
export function useWindow<Value>(event: string, read: () => Value): Value {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = (): void => setValue(read);
    update();
    addEventListener(event, update);
    return () => removeEventListener(event, update);
  }, [event]);
  return value;
}

export interface Query<Data> {
  data?: Data;
  error?: Error;
  /** `data` is still the answer to the previous input. */
  loading: boolean;
}

const CHANGED = 'countersign-changed';

let refreshes = 0;

/** Has every query on the page asked again. */
export function refreshAll(): void {
  refreshes++;
  dispatchEvent(new Event(CHANGED));
}

export const useRefreshes = (): number => useWindow(CHANGED, () => refreshes);

interface QueryOptions<Name extends OperationName> {
  refreshSeconds?: number;
  /** Worked out anew for each call, as "the last hour" must be. */
  resolve?: () => Partial<Input<Name>>;
  /** Stands for what `resolve` depends on. */
  key?: string;
}

export function useQuery<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  { refreshSeconds, resolve, key }: QueryOptions<Name> = {},
): Query<Output<Name>> {
  const asked = JSON.stringify([operation, input, key]);
  const [state, setState] = useState<{ data?: Output<Name>; error?: Error; answered?: string }>({});
  // A plain effect would ask only after the next frame is painted.
  useLayoutEffect(() => {
    let running: AbortController | undefined;
    const load = async (): Promise<void> => {
      running?.abort();
      const { signal } = (running = new AbortController());
      const outcome = await call(operation, { ...input, ...resolve?.() }, signal).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (signal.aborted) return;
      running = undefined;
      setState((old) => ({ data: old.answered === asked ? old.data : undefined, ...outcome, answered: asked }));
    };
    const tick = (): unknown => running || document.hidden || load();
    const timer = refreshSeconds ? setInterval(tick, refreshSeconds * 1000) : undefined;
    addEventListener(CHANGED, load);
    void load();
    return () => {
      running?.abort();
      clearInterval(timer);
      removeEventListener(CHANGED, load);
    };
  }, [asked, refreshSeconds]);
  return { data: state.data, error: state.error, loading: state.answered !== asked };
}

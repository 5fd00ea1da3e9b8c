import type { Output } from '@countersign/contracts/operations';
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../api';
import { type Query, useQuery, useRefreshes } from '../hooks';

const ASK_EVERY_MS = 2000;
/** A frozen server takes a request and never answers it, so only a time limit shows that it is gone. */
const PATIENCE_MS = 5000;

interface Pulse {
  /** When the server last answered, if it no longer does. */
  silentSince?: number;
  pools: Query<Output<'list_pools'>>;
}

export const PulseContext = createContext<Pulse>({ pools: { loading: true } });

function useSilence(): number | undefined {
  const [silentSince, setSilentSince] = useState<number>();
  const answeredAt = useRef(Date.now());
  useEffect(() => {
    let [timer, stopped] = [0, false];
    async function ask(): Promise<void> {
      if (!document.hidden) {
        const limit = new AbortController();
        const giveUp = setTimeout(() => limit.abort(), PATIENCE_MS);
        const [{ status }] = await Promise.allSettled([call('whoami', {}, limit.signal)]);
        clearTimeout(giveUp);
        if (stopped) return;
        if (status === 'fulfilled') answeredAt.current = Date.now();
        setSilentSince(status === 'fulfilled' ? undefined : answeredAt.current);
      }
      timer = window.setTimeout(ask, ASK_EVERY_MS);
    }
    void ask();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [useRefreshes()]);
  return silentSince;
}

/** Finds out what is alive, once for every view. Only the parts that read it are drawn again when it changes. */
export function WithPulse({ children }: { children: ComponentChildren }): VNode {
  const pulse = { silentSince: useSilence(), pools: useQuery('list_pools', {}, { refreshSeconds: 3 }) };
  return <PulseContext.Provider value={pulse}>{children}</PulseContext.Provider>;
}

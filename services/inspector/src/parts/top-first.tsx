import { type ComponentChildren, toChildArray, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** More cards than a screen holds. */
const AT_ONCE = 10;

/** Adds its children over several frames, each below the last. A hundred cards at once froze the tab for 0.2 s. */
export function TopFirst({ children }: { children: ComponentChildren }): VNode {
  const [drawn, setDrawn] = useState(AT_ONCE);
  const all = toChildArray(children);
  useEffect(() => {
    // Once all are there, a longer list is drawn whole, so that the page never shrinks under the reader.
    const frame = requestAnimationFrame(() => setDrawn(drawn + AT_ONCE < all.length ? drawn + AT_ONCE : Infinity));
    return () => cancelAnimationFrame(frame);
  }, [drawn]);
  return <>{drawn < all.length ? [...all.slice(0, drawn), <div class="rest-to-come" aria-busy />] : all}</>;
}

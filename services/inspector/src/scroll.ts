import { routeOf } from './route';

const OWN_SCROLLING = ['wheel', 'touchstart', 'pointerdown', 'keydown'];

/** Where the position of the current entry of the history is stored. */
function entryKey(): string {
  if (!history.state?.scroll) history.replaceState({ scroll: `countersign.scroll.${Math.random()}` }, '');
  return history.state.scroll;
}

/** A change of filters stays where it is. Another view, or another page of one, starts at the top. */
function pageOf(hash: string): string {
  const { path, params } = routeOf(hash);
  return JSON.stringify([path, params.get('cursor'), params.get('notice')]);
}

/** Back, Forward and a reload return to where the reader was. The browser tries that before the view has its data. */
export function keepScrollPositions(): void {
  history.scrollRestoration = 'manual';
  let entry: string;
  let page: string;
  let wanted: number | undefined;

  function pursue(): void {
    if (wanted === undefined) return;
    scrollTo(0, wanted);
    if (document.querySelector('[aria-busy=true]')) requestAnimationFrame(pursue);
    else wanted = undefined;
  }
  function arrive(): void {
    const before = page;
    [entry, page] = [entryKey(), pageOf(location.hash)];
    const stored = sessionStorage.getItem(entry);
    wanted = stored === null ? undefined : Number(stored);
    if (stored !== null) requestAnimationFrame(pursue);
    else if (page !== before) scrollTo(0, 0);
  }
  const leave = (): void => sessionStorage.setItem(entry, String(wanted ?? scrollY));

  arrive();
  addEventListener('hashchange', leave);
  addEventListener('hashchange', arrive);
  addEventListener('pagehide', leave);
  for (const event of OWN_SCROLLING) addEventListener(event, () => (wanted = undefined), { passive: true });
}

import { useEffect } from 'preact/hooks';

export const SECTIONS = [
  { key: 'o', label: 'Overview', path: '/' },
  { key: 'e', label: 'Events', path: '/events' },
  { key: 't', label: 'Tasks', path: '/tasks' },
  { key: 'p', label: 'Plans', path: '/plans' },
  { key: 'i', label: 'Inbox', path: '/inbox' },
];

function focusRow(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}

export function useShortcuts(): void {
  useEffect(() => {
    let previous = '';
    const onKey = (event: KeyboardEvent): void => {
      const { key, ctrlKey, metaKey, altKey } = event;
      const target = event.target as HTMLElement;
      if (ctrlKey || metaKey || altKey) return;
      if (target.matches('input, textarea, select')) return void (key === 'Escape' && target.blur());
      const section = previous === 'g' && SECTIONS.find((each) => each.key === key);
      previous = key;
      if (section) location.hash = section.path;
      else if (key === 'j' || key === 'k') focusRow(key === 'j' ? 1 : -1);
      else if (key === '/') document.querySelector<HTMLElement>('[type=search]')?.focus();
      else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

const THEME = 'countersign.theme';

/** Without a choice, the page follows the system. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? '';
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  if (localStorage.getItem(THEME) === (system === 'dark' ? 'light' : 'dark')) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, system === 'dark' ? 'light' : 'dark');
  applyTheme();
}

// What someone has typed and not sent. It lasts as long as the tab: through Back, a reload and a new sign-in.

const PREFIX = 'countersign.draft.';

export const readDraft = (name: string): string => sessionStorage.getItem(PREFIX + name) ?? '';

export function keepDraft(name: string, text: string): void {
  if (text) sessionStorage.setItem(PREFIX + name, text);
  else sessionStorage.removeItem(PREFIX + name);
}

export function dropDrafts(): void {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}

const SHOWN = 5;

/** Names the first few of a list, and counts the rest. */
export function some(items: string[]): string {
  const shown = items.slice(0, SHOWN).map((item) => (item.length > 200 ? `${item.slice(0, 200)}…` : item));
  return shown.join(', ') + (items.length > SHOWN ? ` and ${items.length - SHOWN} more` : '');
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const didNotPass = (tests: { id: string }[]): string =>
  `${counted(tests.length, 'test')} did not pass: ${some(tests.map(({ id }) => id))}`;

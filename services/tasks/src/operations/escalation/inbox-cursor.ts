/** The inbox is read from four lists. A cursor has the position that each of them was read up to. */
const LISTS = ['escalations', 'others', 'approvals', 'reviews'] as const;

export type Positions = Record<(typeof LISTS)[number], number>;

export function positionsIn(cursor = ''): Positions {
  const parts = cursor.split('-');
  return Object.fromEntries(LISTS.map((list, index) => [list, Number(parts[index] ?? 0)])) as Positions;
}

export const cursorAt = (positions: Positions): string => LISTS.map((list) => positions[list]).join('-');

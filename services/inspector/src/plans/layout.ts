export const CARD = { width: 210, height: 68 };
const COLUMN_GAP = 52;
const ROW_GAP = 12;

interface Node {
  id: string;
  needs: string[];
}

interface Point {
  x: number;
  y: number;
}

export interface Layout {
  /** The top left corner of each card that has an edge. */
  cards: Map<string, Point>;
  /** `path` is in SVG's notation. */
  edges: { from: string; to: string; path: string }[];
  width: number;
  height: number;
}

/** A card, or the gap between two cards through which one task's edges cross a column. */
interface Slot {
  height: number;
  /** The slots of the column before that lead here. */
  sources: Slot[];
  /** Of its middle. */
  y: number;
}

interface Ranked {
  column: number;
  /** What it needs that nothing else that it needs implies. */
  direct: string[];
  upstream: Set<string>;
}

/** Puts each task one column after the last that it needs. Edges to tasks that are not given are left out. */
function rank(nodes: Node[]): Map<string, Ranked> {
  const needsOf = new Map(nodes.map(({ id, needs }) => [id, needs]));
  const ranked = new Map<string, Ranked>();
  function visit(id: string): Ranked {
    const known = ranked.get(id);
    if (known) return known;
    const own: Ranked = { column: 0, direct: [], upstream: new Set() };
    ranked.set(id, own);
    const needs = (needsOf.get(id) ?? []).filter((other) => needsOf.has(other));
    for (const other of needs.sort((a, b) => visit(b).column - visit(a).column)) {
      if (own.upstream.has(other)) continue;
      const { column, upstream } = visit(other);
      own.column = Math.max(own.column, column + 1);
      own.direct.push(other);
      for (const each of [other, ...upstream]) own.upstream.add(each);
    }
    return own;
  }
  return new Map(nodes.map(({ id }) => [id, visit(id)]));
}

/** Each slot goes as near to the level of its sources as the slots above it allow. */
function stack(column: Slot[]): void {
  for (const slot of column) slot.y = slot.sources.reduce((sum, { y }) => sum + y / slot.sources.length, 0);
  let top = 0;
  for (const slot of column.sort((a, b) => a.y - b.y)) {
    slot.y = Math.max(slot.y, top + slot.height / 2);
    top = slot.y + slot.height / 2 + ROW_GAP;
  }
}

const leftOf = (column: number): number => column * (CARD.width + COLUMN_GAP);

/** From the right side of the first level's column, through those between, to the left side of the last. */
function pathThrough(first: number, levels: number[]): string {
  const legs = levels.slice(1).map((y, index) => {
    const x = leftOf(first + index + 1);
    const bend = x - COLUMN_GAP / 2;
    return `H${x - COLUMN_GAP} C${bend} ${levels[index]} ${bend} ${y} ${x} ${y}`;
  });
  return `M${leftOf(first) + CARD.width} ${levels[0]} ${legs.join(' ')}`;
}

/** Lays a graph out from left to right, with no edge behind a card. */
export function layOut(nodes: Node[]): Layout {
  const ranked = rank(nodes);
  const columnOf = (id: string): number => ranked.get(id)?.column ?? 0;
  const needed = new Set([...ranked.values()].flatMap(({ direct }) => direct));
  const connected = [...ranked].filter(([id, { direct }]) => direct.length > 0 || needed.has(id));
  const columns: Slot[][] = [];
  const add = (column: number, height: number, sources: Slot[]): Slot => {
    const slot = { height, sources, y: 0 };
    (columns[column] ??= []).push(slot);
    return slot;
  };
  // A task's track is its card, and then a gap in each column that its edges cross.
  const tracks = new Map(connected.map(([id, { column }]) => [id, [add(column, CARD.height, [])]]));
  const trackOf = (id: string): [Slot, ...Slot[]] => tracks.get(id) as [Slot];
  const routes = connected.flatMap(([to, { direct, column }]) =>
    direct.map((from) => {
      const [track, length] = [trackOf(from), column - columnOf(from)];
      while (track.length < length) track.push(add(columnOf(from) + track.length, 0, track.slice(-1)));
      trackOf(to)[0].sources.push(track[length - 1] as Slot);
      return { from, to, slots: [...track.slice(0, length), trackOf(to)[0]] };
    }),
  );
  columns.forEach(stack);
  return {
    cards: new Map(
      connected.map(([id, { column }]) => [id, { x: leftOf(column), y: trackOf(id)[0].y - CARD.height / 2 }]),
    ),
    edges: routes.map(({ from, to, slots }) => {
      const levels = slots.map(({ y }) => y);
      return { from, to, path: pathThrough(columnOf(from), levels) };
    }),
    width: Math.max(0, leftOf(columns.length) - COLUMN_GAP),
    height: columns.flat().reduce((most, { y, height }) => Math.max(most, y + height / 2 + 1), 0),
  };
}

import { inert, oneLine } from '@countersign/client/inert';
import { unlessDefault } from '@countersign/contracts/default-project';

type Row = (string | number | undefined)[];

export interface OutputOptions {
  json?: boolean;
}

export const printText = (text: string): void => console.log(inert(text));

/** What `inert` escapes can only stand inside a JSON string, where its escape means the same. */
export const printJson = (value: unknown): void => printText(JSON.stringify(value, null, 2));

export function print<Value>({ json }: OutputOptions, value: Value, render: (value: Value) => string): void {
  if (json) printJson(value);
  else printText(render(value));
}

/** A table with a column for the project, unless all that it lists is in `default`. */
export function tableOfProjects<Item extends { project: string }>(
  heading: string[],
  items: Item[],
  rowOf: (item: Item) => Row,
  empty: string,
): string {
  if (!items.some(({ project }) => unlessDefault(project))) return table(heading, items.map(rowOf), empty);
  const rows = items.map((item) => [item.project, ...rowOf(item)]);
  return table(['PROJECT', ...heading], rows, empty);
}

/** Aligned columns under a heading, or `empty` when there are no rows. */
export function table(heading: string[], rows: Row[], empty: string): string {
  if (rows.length === 0) return empty;
  const cells = [heading, ...rows].map((row) => row.map((cell) => inert(oneLine(String(cell ?? '-')))));
  const widths = heading.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

import type { ComponentChildren, VNode } from 'preact';
import { number } from '../format';
import { changeParams } from '../route';

/** A longer table shows its other rows on request. */
const FIRST_ROWS = 25;

export interface Column<Row> {
  /** Names the column in the address. */
  key: string;
  label: string;
  /** The order that a first click gives. */
  compare: (a: Row, b: Row) => number;
  /** That order is ascending, as for names. Figures start with the largest. */
  ascending?: boolean;
  cell: (row: Row) => ComponentChildren;
  class?: string;
}

interface Props<Row> {
  /** The parameter of the address that holds the order: a column's key, after a minus if it is reversed. */
  param: string;
  params: URLSearchParams;
  columns: Column<Row>[];
  /** The key of the column that sorts until another is chosen. */
  initial: string;
  rows: Row[];
  keyOf: (row: Row) => string;
}

export function SortedTable<Row>({ param, params, columns, initial, rows, keyOf }: Props<Row>): VNode {
  const asked = params.get(param) ?? '';
  const withKey = (wanted: string): Column<Row> | undefined => columns.find(({ key }) => key === wanted);
  const by = withKey(asked.replace(/^-/, '')) ?? (withKey(initial) as Column<Row>);
  const reversed = asked === `-${by.key}`;
  const sorted = rows.toSorted((a, b) => by.compare(a, b) * (reversed ? -1 : 1) || keyOf(a).localeCompare(keyOf(b)));
  const direction = Boolean(by.ascending) === reversed ? 'descending' : 'ascending';
  const shown = params.getAll('all').includes(param) ? sorted : sorted.slice(0, FIRST_ROWS);
  return (
    <>
      <table class="numbers sorted">
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={column.class} aria-sort={column === by ? direction : undefined}>
                <button
                  onClick={() => changeParams({ [param]: `${column === by && !reversed ? '-' : ''}${column.key}` })}
                >
                  {column.label}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td class={column.class}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < sorted.length && (
        <button class="more" onClick={() => changeParams({ all: [...params.getAll('all'), param] })}>
          Show all {number(sorted.length)}
        </button>
      )}
    </>
  );
}

/**
 * A statement, or the expression that is a function's body, of which it is asked whether it runs. Lines count from 1,
 * and columns from 0 in UTF-16 units, without a byte order mark. In a language that is not parsed it is a whole line.
 */
export interface Spot {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  /** It is also asked what the function around it gives. */
  gives?: boolean;
}

/** The type of a value that a function gave, as far as a constant can have it. */
export type Shape =
  | 'nothing'
  | 'boolean'
  | 'number'
  | 'string'
  | 'bytes'
  | 'other'
  | { list: Shape[] }
  | { tuple: Shape[] }
  | { dict: Record<string, Shape> };

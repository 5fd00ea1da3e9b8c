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
  | 'float'
  | 'string'
  | 'bytes'
  | 'function'
  | 'other'
  | { list: Shape[] }
  | { tuple: Shape[] }
  | { set: Shape[] }
  | { dict: Record<string, Shape> }
  | { map: Record<string, Shape> }
  | { promise: Shape }
  | { instance: Instance };

/** An object of a class. Only Python says which module has the class. */
export interface Instance {
  name: string;
  module?: string | undefined;
  fields: Record<string, Shape>;
}

import { unlikely } from './dialect';
import type { Shape } from './spot';

/** How a language without a compiler's types writes its values. */
export interface Literals {
  truths: [yes: string, no: string];
  bytes(text: string): string;
  other: string;
  tuple(items: string[]): string;
  dict(entries: string[]): string;
}

function write(literals: Literals, shape: Shape, truth: string): string {
  const inner = (item: Shape): string => write(literals, item, truth);
  if (shape === 'nothing' || shape === 'number') return unlikely.number;
  if (shape === 'boolean') return truth;
  if (shape === 'string') return unlikely.string;
  if (shape === 'bytes') return literals.bytes(unlikely.string);
  if (shape === 'other') return literals.other;
  if ('list' in shape) return `[${inner(shape.list[0] ?? 'string')}]`;
  if ('tuple' in shape) return literals.tuple(shape.tuple.length ? shape.tuple.map(inner) : [unlikely.string]);
  const entries = Object.entries(isEmpty(shape) ? { countersign: 'number' as const } : shape.dict);
  return literals.dict(entries.map(([key, value]) => `${JSON.stringify(key)}: ${inner(value)}`));
}

const isEmpty = (shape: Shape): boolean =>
  typeof shape === 'object' && Object.values(shape).every((items: object) => !Object.keys(items).length);

/** A declared list or dict says less of what it holds than one that was seen, such as which keys it has. */
function choose(declared: Shape | undefined, seen: Shape[]): Shape | undefined {
  if (typeof declared === 'string') return declared;
  const values = seen.filter((shape) => shape !== 'nothing' && (!declared || typeof shape === 'object'));
  const [first] = values;
  if (first && !isEmpty(first)) return first;
  return values.find((shape) => typeof shape === 'object' && !isEmpty(shape)) ?? declared ?? first ?? seen[0];
}

/** Values of a function's type that it is unlikely to give. No truth value is unlikely, so those come both ways. */
export function constantsFor(literals: Literals, declared: Shape | undefined, seen: Shape[]): string[] {
  const shape = choose(declared, seen);
  if (!shape) return [unlikely.number, literals.truths[1]];
  return [...new Set(literals.truths.map((truth) => write(literals, shape, truth)))];
}

import type { SyntaxNode } from '../parse';
import { isCall, partsOf, returnedBy, unlikely } from './dialect';
import type { Instance, Shape } from './spot';

/** How a language without a compiler's types writes its values. */
export interface Literals {
  truths: [yes: string, no: string];
  bytes(text: string): string;
  other: string;
  function(result: string): string;
  promise(value: string): string;
  tuple(items: string[]): string;
  set(item: string): string;
  dict(entries: string[]): string;
  map(dict: string): string;
  /**
   * An object that passes for one of the class and has these fields, but none of its methods. So a test of its type alone
   * does not notice it, and a test of what it holds, does or is identical to does.
   */
  instance(of: Instance, fields: string[]): string;
}

/** A constant as code, and as it is quoted in a message. */
export interface Written {
  code: string;
  shown: string;
}

const scalars = {
  nothing: unlikely.number,
  number: unlikely.number,
  float: `${unlikely.number}.5`,
  string: unlikely.string,
};

function write(literals: Literals, shape: Shape, truth: string): string {
  const inner = (item: Shape): string => write(literals, item, truth);
  const entries = (fields: Record<string, Shape>): string[] =>
    Object.entries(fields).map(([key, value]) => `${JSON.stringify(key)}: ${inner(value)}`);
  if (shape === 'boolean') return truth;
  if (shape === 'bytes') return literals.bytes(unlikely.string);
  if (shape === 'other') return literals.other;
  // What it gives is not known, and may be taken for a truth value.
  if (shape === 'function') return literals.function(truth === literals.truths[0] ? unlikely.number : truth);
  if (typeof shape === 'string') return scalars[shape];
  if ('promise' in shape) return literals.promise(inner(shape.promise));
  if ('instance' in shape) return literals.instance(shape.instance, entries(shape.instance.fields));
  if ('list' in shape) return `[${inner(shape.list[0] ?? 'string')}]`;
  if ('set' in shape) return literals.set(inner(shape.set[0] ?? 'string'));
  if ('tuple' in shape) return literals.tuple(shape.tuple.length ? shape.tuple.map(inner) : [unlikely.string]);
  const dict = literals.dict(
    entries(isEmpty(shape) ? { countersign: 'number' } : 'map' in shape ? shape.map : shape.dict),
  );
  return 'map' in shape ? literals.map(dict) : dict;
}

function isEmpty(shape: Shape): boolean {
  if (typeof shape === 'string') return false;
  if ('promise' in shape) return shape.promise === 'nothing' || isEmpty(shape.promise);
  return Object.values(shape).every((items: object) => !Object.keys(items).length);
}

/** A declared list or dict says less of what it holds than one that was seen, such as which keys it has. */
function choose(declared: Shape | undefined, seen: Shape[]): Shape | undefined {
  if (typeof declared === 'string') return declared;
  const values = seen.filter((shape) => shape !== 'nothing' && (!declared || typeof shape === 'object'));
  const [first] = values;
  if (first && !isEmpty(first)) return first;
  return values.find((shape) => typeof shape === 'object' && !isEmpty(shape)) ?? declared ?? first ?? seen[0];
}

/** Where a function chooses among classes, a test of the class is a test of its result. */
export function withoutChosenClass(body: SyntaxNode, seen: Shape[]): Shape[] {
  const callees = returnedBy(body).flatMap((result) => (isCall(result) ? (partsOf(result)[0]?.text ?? []) : []));
  if (new Set(callees.filter((callee) => /(^|\.)[A-Z]\w*$/.test(callee))).size < 2) return seen;
  return seen.map((shape) => (typeof shape === 'object' && 'instance' in shape ? 'other' : shape));
}

/** Values of a function's type that it is unlikely to give. No truth value is unlikely, so those come both ways. */
export function constantsFor(literals: Literals, declared: Shape | undefined, seen: Shape[]): Written[] {
  const shape = choose(declared, seen);
  if (!shape) return [unlikely.number, literals.truths[1]].map((code) => ({ code, shown: code }));
  const readable: Literals = { ...literals, instance: ({ name }, fields) => `${name}{${fields.join(', ')}}` };
  return literals.truths
    .map((truth) => ({ code: write(literals, shape, truth), shown: write(readable, shape, truth) }))
    .filter(({ code }, at, [first]) => at === 0 || code !== first?.code);
}

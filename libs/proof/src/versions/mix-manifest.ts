import { isDeepStrictEqual } from 'node:util';
import { isTable, type Manifest, readManifest, type Table, valueAt } from './manifests';

/** Parsers give tables of their own kinds, which are equal when they hold the same. */
const isSame = (one: unknown, other: unknown): boolean =>
  isDeepStrictEqual(structuredClone(one), structuredClone(other));

/** A path, an address or an alias can put any code under the name of a test tool. */
function isFromElsewhere(dependency: unknown): boolean {
  if (isTable(dependency)) return ['git', 'path', 'url', 'package'].some((key) => key in dependency);
  return typeof dependency === 'string' && /[/:]/.test(dependency.replace(/^(?:catalog|workspace):|;.*/g, ''));
}

/** The donor's table or list, in which whatever does not come from a registry is as the frame has it. */
function mixDependencies(frame: unknown, donor: unknown): unknown {
  if (Array.isArray(donor))
    return donor.filter((each) => !isFromElsewhere(each) || [frame].flat().some((other) => isSame(each, other)));
  if (!isTable(donor)) return donor;
  const entries = Object.entries(donor).map(([name, value]) => {
    const own = isTable(frame) ? frame[name] : undefined;
    return [name, isFromElsewhere(value) ? own : mixDependencies(own, value)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function put(table: Table, [head = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) put(isTable(table[head]) ? table[head] : (table[head] = {}), rest, value);
  else if (value === undefined) Reflect.deleteProperty(table, head);
  else table[head] = value;
}

/** `frame`, with the donor's description of the product and its dependencies from a registry. */
export function mixManifest(manifest: Manifest, frame: string, donor: string): string {
  const [mixed, given] = [readManifest(manifest, frame), readManifest(manifest, donor)];
  if (!mixed || !given) return frame;
  const taken = [
    ...manifest.product.map((key) => [key, valueAt(given, key)] as const),
    ...manifest.dependencies.map((key) => [key, mixDependencies(valueAt(mixed, key), valueAt(given, key))] as const),
  ].filter(([key, value]) => !isSame(value, valueAt(mixed, key)));
  for (const [key, value] of taken) put(mixed, key.split('.'), value);
  return isSame(mixed, given) ? donor : taken.length > 0 ? manifest.print(mixed) : frame;
}

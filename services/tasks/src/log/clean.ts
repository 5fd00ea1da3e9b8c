import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { redact } from '@countersign/gates/redact';

/** Changes every string of a JSON value. What holds no change is shared, not copied. */
function mapStrings<Value>(root: Value, change: (text: string) => string, changeKey = change): Value {
  let values = 0;
  const visit = (value: unknown, depth: number): unknown => {
    if (++values > limits.valuesPerCall)
      throw new Problem('E_TOO_LARGE', `A call may hold at most ${limits.valuesPerCall} values.`);
    if (typeof value === 'string') return change(value);
    if (typeof value !== 'object' || value === null) return value;
    if (depth > limits.nesting)
      throw new Problem('E_TOO_LARGE', `The input is nested deeper than ${limits.nesting} levels.`);
    if (Array.isArray(value)) {
      let items = value as unknown[];
      for (let index = 0; index < items.length; index++) {
        const item = visit(items[index], depth + 1);
        if (item === items[index]) continue;
        if (items === value) items = [...items];
        items[index] = item;
      }
      return items;
    }
    let changed: Map<string, [string, unknown]> | undefined;
    for (const key in value) {
      const before = (value as Record<string, unknown>)[key];
      const name = changeKey(key);
      const item = visit(before, depth + 1);
      if (name !== key || item !== before) (changed ??= new Map()).set(key, [name, item]);
    }
    return changed ? Object.fromEntries(Object.entries(value).map((entry) => changed.get(entry[0]) ?? entry)) : value;
  };
  return visit(root, 1) as Value;
}

/** Postgres takes no NUL, and RFC 8785 no lone surrogate. Each becomes a visible stand-in. */
export const storable = <Value>(value: Value): Value =>
  mapStrings(value, (text) => (text.includes('\0') ? text.replaceAll('\0', '␀') : text).toWellFormed());

export const redacted = <Value>(value: Value): Value => mapStrings(value, redact, (key) => key);

/** For what will be run or fetched, which redacting would quietly break. */
export function refuseSecrets(value: unknown, pointer: string, remedy: string): void {
  if (redacted(value) === value) return;
  const detail = `holds what looks like a credential, and the record keeps none. ${remedy}`;
  throw new Problem('E_VALIDATION', `${pointer}: ${detail}`, { errors: [{ pointer, detail }] });
}

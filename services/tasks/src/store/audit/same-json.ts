import { stateFrom } from '../states';

type Json = Record<string, unknown>;

function same(value: unknown, json: unknown): boolean {
  if (value === json) return true;
  if (typeof value !== 'object' || typeof json !== 'object' || !value || !json) return false;
  if (Array.isArray(value))
    return Array.isArray(json) && value.length === json.length && value.every((item, at) => same(item, json[at]));
  if (Array.isArray(json)) return false;
  for (const key in value) if (!same((value as Json)[key], (json as Json)[key])) return false;
  for (const key in json) if (!Object.hasOwn(value, key)) return false;
  return true;
}

/** Whether a stored state reads as this value, in whatever order of keys. */
export function sameJson(value: unknown, text: string): boolean {
  try {
    return same(value, stateFrom(text));
  } catch {
    return false;
  }
}

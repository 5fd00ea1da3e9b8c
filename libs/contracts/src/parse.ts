import type { z } from 'zod';
import { Problem } from './problem';
import { wordIssue } from './word-issue';

const REPORTED_ERRORS = 20;

const pointerTo = (path: PropertyKey[]): string =>
  path.map((part) => `/${String(part).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

function errorsOf(issue: z.core.$ZodIssue): { detail: string; pointer: string }[] {
  if (issue.code !== 'unrecognized_keys') return [{ detail: issue.message, pointer: pointerTo(issue.path) }];
  return issue.keys.map((key) => ({ detail: 'is not a known field', pointer: pointerTo([...issue.path, key]) }));
}

/** Checks input against a schema, or refuses with a JSON pointer to each mistake. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: wordIssue });
  if (result.success) return result.data;
  throw invalid(result.error.issues.flatMap(errorsOf));
}

export function invalid(mistakes: { detail: string; pointer: string }[]): Problem {
  const errors = mistakes.slice(0, REPORTED_ERRORS);
  const detail = errors.map(({ detail, pointer }) => `${pointer || 'input'}: ${detail}`).join('; ');
  return new Problem('E_VALIDATION', detail, { errors });
}

import { z } from 'zod';

/** Reads variables of the environment, where an empty one counts as unset, or throws naming each that is wrong. */
export function readSettings<Shape extends z.ZodRawShape>(shape: Shape): z.output<z.ZodObject<Shape>> {
  const given = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value !== ''));
  const result = z.object(shape).safeParse(given);
  if (result.success) return result.data;
  const mistakes = result.error.issues.map(({ path: [name], message }) =>
    String(name) in given ? `${String(name)}: ${message}` : `${String(name)} is not set`,
  );
  throw new Error(mistakes.join('; '));
}

/** A setting that holds several values, separated by commas. */
export const commaList = z
  .string()
  .default('')
  .transform((text) => text.split(',').flatMap((item) => item.trim() || []));

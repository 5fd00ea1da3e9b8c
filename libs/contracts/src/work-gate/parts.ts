import { z } from 'zod';
import { limits } from '../limits';
import { list } from '../scalars';

type Part<Value> = z.ZodOptional<z.ZodType<Value | undefined>>;

/** A part that is absent or null (a blank YAML value) reaches the review, which says what to write there. */
export const part = <Schema extends z.ZodType>(schema: Schema, description: string): Part<z.output<Schema>> =>
  z
    .preprocess((value) => value ?? undefined, schema.optional())
    .optional()
    .describe(description);

export const prose = (description: string, max: number = limits.textLength): Part<string> =>
  part(z.string().max(max), description);

/** A list of short texts. One text stands for the list of its lines. */
export const entries = (description: string, count = 100, length = 2000, separator = /\r?\n/): Part<string[]> =>
  part(
    z.preprocess(
      (value) => (typeof value === 'string' ? value.trim().split(separator) : value),
      list(z.string().max(length), count),
    ),
    description,
  );

export const MAX_FILES = 20_000;

export const FilePath = z.string().max(1024);

export const commands = (description: string): Part<string[]> => entries(description, 30, 500);

export const globs = (description: string): Part<string[]> => entries(description, 100, 256, /\r?\n|, /);

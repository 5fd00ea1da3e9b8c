import { expect, it } from 'vitest';
import { z } from 'zod';
import { parse } from './parse';
import { Slug, Text } from './scalars';

it.each<[z.ZodType, unknown, string]>([
  [Text, 'a'.repeat(20_000), 'must have at most 16384 characters'],
  [z.array(Text).min(1), [], 'must have at least 1 item'],
  [z.int().positive(), 0, 'must be more than 0'],
  [z.int().max(5), 6, 'must be at most 5'],
  [z.int(), 1.5, 'must be a whole number'],
  [z.enum(['a', 'b']), 'c', 'must be one of "a", "b"'],
  [z.array(Text), 'a', 'must be an array, not a string'],
  [z.boolean(), undefined, 'is required'],
  [Slug, 'a b', 'must start with a letter or digit, and hold only those, _ and -'],
])('words mistake %# plainly', (field, value, detail) =>
  expect(() => parse(z.object({ field }), { field: value })).toThrow(new RegExp(`^/field: ${detail}$`)),
);

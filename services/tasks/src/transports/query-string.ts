import { z } from 'zod';

function typed(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return typed(schema.unwrap(), value);
  if (schema instanceof z.ZodArray) return [value].flat().map((item) => typed(schema.element, item));
  if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?$/.test(String(value))) return Number(value);
  if (schema instanceof z.ZodBoolean && (value === 'true' || value === 'false')) return value === 'true';
  return value;
}

/** Gives the texts of a query string the types that the schema asks for. What does not fit is left for it to refuse. */
export const fromQueryString = (schema: z.ZodObject, query: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(query).map(([field, value]) => [field, typed(schema.shape[field], value)]));

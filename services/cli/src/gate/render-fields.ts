import { z } from 'zod';
import { table } from '../output';

type Schema = z.core.JSONSchema.JSONSchema;

function rowsOf({ properties = {} }: Schema, indent = ''): string[][] {
  return Object.entries(properties as Record<string, Schema>).flatMap(([name, field]) => {
    const type = field.type === 'array' ? 'list' : String(field.type ?? 'string');
    const about = [field.description, field.enum && `One of ${field.enum.join(', ')}.`].filter(Boolean).join(' ');
    const inner = (field.items ?? field) as Schema;
    // A pre-edit contract is passed on as it was returned, so nobody writes its fields here.
    return [[indent + name, type, about], ...(name === 'contract' ? [] : rowsOf(inner, `${indent}  `))];
  });
}

export const renderFields = (input: z.ZodType): string =>
  table(['FIELD', 'TYPE', 'MEANING'], rowsOf(z.toJSONSchema(input, { io: 'input' })), '');

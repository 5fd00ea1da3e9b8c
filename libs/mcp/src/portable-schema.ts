import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** The part of JSON Schema that OpenAI, Anthropic, Gemini and Vertex all take. */
export interface PortableSchema {
  type: string;
  description?: string;
  enum?: unknown[];
  format?: string;
  properties?: Record<string, PortableSchema>;
  required?: string[];
  items?: PortableSchema;
}

/** One form that can say whatever any of `forms` can: a list for a list or its item, text for text or a number. */
function widest(forms: Schema[]): Schema {
  if (forms.every(({ properties }) => properties)) {
    const required = forms[0]?.required?.filter((name) => forms.every((form) => form.required?.includes(name)));
    return { type: 'object', properties: Object.assign({}, ...forms.map(({ properties }) => properties)), required };
  }
  return (
    forms.find(({ type }) => type === 'array') ?? forms.find(({ type }) => type === 'string') ?? (forms[0] as Schema)
  );
}

/**
 * A provider refuses a whole request, whatever it asks, for one keyword that it does not know in one tool. So a model
 * is shown only shapes and descriptions. The operation still checks patterns and limits, and says which was broken.
 */
export function portable(schema: Schema): PortableSchema {
  const forms = schema.anyOf ?? schema.oneOf;
  const { type, description, format, properties, required, items, ...rest } = {
    ...(forms && widest(forms)),
    ...schema,
  };
  const values = rest.enum ?? (rest.const === undefined ? undefined : [rest.const]);
  return {
    type: String(type),
    ...(description && { description }),
    ...(type === 'string' && values && { enum: values }),
    ...(format === 'date-time' && { format }),
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, each]) => [name, portable(each as Schema)]),
      ),
    }),
    ...(required?.length && { required }),
    ...(items && { items: portable(items as Schema) }),
  };
}

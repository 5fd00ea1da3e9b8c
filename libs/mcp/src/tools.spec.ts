import { operations } from '@countersign/contracts/operations';
import { expect, it } from 'vitest';
import { z } from 'zod';
import type { PortableSchema } from './portable-schema';
import { toolsFor } from './tools';

/**
 * Gemini and Vertex refuse a keyword that their Schema has no field for, a node with no type, anything beside `anyOf` and
 * an enum of anything but text. OpenAI refuses `\p{…}` and look-arounds in a pattern, and a list without `items`.
 * Anthropic refuses `$ref`, a union at the top, and other characters in a property's name.
 */
const fields = { description: z.string().optional() };
const Accepted: z.ZodType = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.strictObject({
      ...fields,
      type: z.literal('string'),
      enum: z.array(z.string().min(1)).optional(),
      format: z.literal('date-time').optional(),
    }),
    z.strictObject({ ...fields, type: z.enum(['number', 'integer', 'boolean']) }),
    z.strictObject({ ...fields, type: z.literal('array'), items: Accepted }),
    z
      .strictObject({
        ...fields,
        type: z.literal('object'),
        properties: z.record(z.string().regex(/^[a-zA-Z_]\w{0,63}$/), Accepted).optional(),
        required: z.array(z.string()).optional(),
      })
      .refine(({ properties = {}, required = [] }) => required.every((name) => name in properties)),
  ]),
);

const tools = toolsFor(['admin'], true);

it.each(tools)('shows a model nothing in $name that a provider refuses', ({ name, description, inputSchema }) => {
  // A client's prefix counts towards the 64 characters of a name. The plugin's is longer, and it lists no work gate.
  const isInPlugin = toolsFor(['admin'], false).some((tool) => tool.name === name);
  expect(`mcp__${isInPlugin ? 'plugin_countersign_' : ''}countersign__${name}`).toMatch(/^[\w-]{1,64}$/);
  expect(description!.length).toBeLessThanOrEqual(1024);
  expect(inputSchema).toMatchObject({ type: 'object', properties: { agent_id: {} } });
  expect(Accepted.safeParse(inputSchema).error).toBeUndefined();
});

it('shows one form of a union, which the operation takes', () => {
  const fieldsOf = (tool: string, list: string) =>
    (tools.find(({ name }) => name === tool)!.inputSchema as PortableSchema).properties![list]!.items;
  expect(fieldsOf('claim_done', 'criteria')).toMatchObject({
    properties: { number: { type: 'integer' }, tests: { type: 'array' }, unmet: { type: 'string' } },
    required: ['number'],
  });
  expect(fieldsOf('add_steps', 'verification_steps')).toMatchObject({
    properties: { expect: { type: 'array' }, timeout: { type: 'string' } },
  });
  const step = { type: 'command', command: 'make', expect: ['status_code:0'], timeout: '90' };
  expect(operations.add_steps.input.safeParse({ task_id: 'a', verification_steps: [step] }).error).toBeUndefined();
});

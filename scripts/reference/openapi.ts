import type { Operation } from '@countersign/contracts/operation';
import { EventFilter } from '@countersign/contracts/operations/events';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { Components, inputSchema, Problem, publicOperations } from './schemas';

const TARGET = 'draft-2020-12';

/** Spreads an operation's input over the path and the query or body. */
function request(method: string, path: string, input: Operation['input']): object {
  const { properties = {}, required = [], ...schema } = inputSchema(input, TARGET);
  const inPath = (field: string): boolean => path.includes(`{${field}}`);
  const hasBody = method !== 'GET' && method !== 'DELETE';
  const fields = Object.entries(properties);
  const parameters: object[] = fields
    .filter(([name]) => inPath(name) || !hasBody)
    .map(([name, schema]) => ({
      name,
      in: inPath(name) ? 'path' : 'query',
      required: required.includes(name),
      schema,
    }));
  if (method !== 'GET') parameters.push({ $ref: '#/components/parameters/IdempotencyKey' });
  if (!hasBody) return { parameters };
  const body = {
    ...schema,
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  };
  return {
    parameters,
    requestBody: { required: body.required.length > 0, content: { 'application/json': { schema: body } } },
  };
}

export function openapi(): object {
  const components = new Components(TARGET);
  const refused = { default: { $ref: '#/components/responses/Problem' } };
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, { route, summary, roles, status = 200, input, output }] of publicOperations) {
    const [method = '', path = ''] = route.split(' ');
    const orNothing = output instanceof z.ZodNullable;
    const answer = {
      description: 'The answer.',
      content: {
        'application/json': {
          schema: components.refer(`${name}.output`, orNothing ? (output.unwrap() as z.ZodType) : output),
        },
      },
    };
    const description = `Roles: ${[...new Set([...roles, 'admin'])].filter((role) => !role.startsWith('service:')).join(', ')}.`;
    (paths[path] ??= {})[method.toLowerCase()] = {
      operationId: name,
      summary,
      description,
      ...request(method, path, input),
      responses: { [status]: answer, ...(orNothing && { 204: { description: 'There is none.' } }), ...refused },
    };
  }
  paths['/v1/events/stream'] = {
    get: {
      operationId: 'stream_events',
      summary: 'Follow the log as server-sent events. Each `id` is a position, so `Last-Event-ID` resumes.',
      ...request('GET', '', EventFilter),
      responses: {
        200: { description: 'One CloudEvent in each `data`.', content: { 'text/event-stream': {} } },
        ...refused,
      },
    },
  };
  return {
    openapi: '3.1.0',
    info: {
      title: 'Countersign',
      version: manifest.version,
      description: manifest.description,
      license: { name: 'MIT', identifier: 'MIT' },
    },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      parameters: {
        IdempotencyKey: {
          name: 'Idempotency-Key',
          in: 'header',
          description: 'A repeat under the same key gets the first result.',
          schema: { type: 'string', maxLength: 255 },
        },
      },
      responses: {
        Problem: {
          description: 'An RFC 9457 problem.',
          content: { 'application/problem+json': { schema: components.refer('Problem', Problem) } },
        },
      },
      schemas: components.schemas(),
    },
  };
}

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

/** The package's index would load every edition, which is 400 MB. */
const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const { paths, components }: Json = JSON.parse(readFileSync(file, 'utf8'));

/** OpenAPI lets `nullable` stand beside `anyOf` and the like, and Ajv only beside `type`. */
const asJsonSchema = (schema: Json): Json =>
  JSON.parse(JSON.stringify(schema), (_, value) => {
    if (typeof value?.$ref === 'string') return { $ref: `github${value.$ref}` };
    if (value?.nullable !== true) return value;
    const { nullable, ...rest } = value;
    return { anyOf: [{ type: 'null' }, rest] };
  });

const ajv = addFormats(new Ajv({ strict: false, logger: false, inlineRefs: false, code: { optimize: false } }));
ajv.addSchema({ components: { schemas: asJsonSchema(components.schemas) } }, 'github');
const compiled = new Map<Json, ValidateFunction>();

function faultsOf(schema: Json, value: unknown, name: string): string[] {
  const validate = compiled.get(schema) ?? ajv.compile(asJsonSchema(schema));
  compiled.set(schema, validate);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar: name })];
}

const follow = (node: Json): Json =>
  node?.$ref
    ?.split('/')
    .slice(2)
    .reduce((at: Json, key: string) => at[key], components) ?? node;

function operationOf(route: string): Json {
  const [method = '', path = ''] = route.split(' ');
  const operation = paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub describes no ${route}.`);
  return operation;
}

/** A copy of one of the description's examples, or of its first item. */
export const example = (name: string): Json => structuredClone([components.examples[name].value].flat()[0]);

/** Where a request departs from the description. A field that it does not name is a fault, though GitHub ignores it. */
export function faultsOfRequest(route: string, given: Record<string, string>, body: Json): string[] {
  const { parameters = [], requestBody, 'x-github': github } = operationOf(route);
  const schema = follow(requestBody?.content['application/json'].schema);
  const ofParameters = Object.entries(given).flatMap(([name, text]) => {
    const { schema } = parameters.map(follow).find((each: Json) => each.name === name) ?? {};
    return schema ? faultsOf(schema, schema.type === 'integer' ? Number(text) : text, name) : `${name} is unknown`;
  });
  return [
    ...(github.enabledForGitHubApps || /installation/.test(route) ? [] : ['an App may not call it']),
    ...ofParameters,
    ...Object.keys(body ?? {}).flatMap((name) => (schema?.properties[name] ? [] : `${name} is unknown`)),
    ...(schema ? faultsOf(schema, body, 'body') : []),
  ];
}

/** Any route can refuse in ways that it does not list, and does so with the basic error. */
export function faultsOfAnswer(route: string, status: number, body: unknown): string[] {
  const listed = follow(operationOf(route).responses[status])?.content?.['application/json']?.schema;
  const schema = listed ?? (status >= 400 ? components.schemas['basic-error'] : undefined);
  return schema ? faultsOf(schema, body, 'answer') : [`it never answers ${status}`];
}

import { readFileSync } from 'node:fs';
import { decodeText } from '@countersign/repo/text';
import { z } from 'zod';

/** The text of the variable `name`, or of the file that `name_FILE` names. */
export function textOrFile(name: string): string | undefined {
  const [text, file] = [process.env[name], process.env[`${name}_FILE`]];
  if (text && file) throw new Error(`Both ${name} and ${name}_FILE are set. Remove one.`);
  return file ? decodeText(readFileSync(file)) : text || undefined;
}

/** No error quotes the text, which holds URLs and secrets. That is why JSON's own message is dropped. */
export function parseJsonSetting<Value>(name: string, text: string, schema: z.ZodType<Value>, example: string): Value {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Error(`${name} is not JSON. Write ${example}.`);
  }
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  throw new Error(
    result.error.issues.map(({ path, message }) => `${[name, ...path].join('/')}: ${message}`).join('; '),
  );
}

const hasNoLogin = (url: string): boolean => !URL.canParse(url) || !(new URL(url).username || new URL(url).password);

export const HttpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .refine(hasNoLogin, 'cannot hold a login');

/** For a strict object. A key that is not known may be a URL or a secret in the wrong place, so it is not repeated. */
export const takesOnly = (keys: string): { error: (issue: { code?: string }) => string | undefined } => ({
  error: ({ code }) => (code === 'unrecognized_keys' ? `takes only ${keys}` : undefined),
});

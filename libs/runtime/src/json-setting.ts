import { readFileSync } from 'node:fs';
import { decodeText } from '@countersign/repo/text';
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser/lib/esm/main.js';
import { z } from 'zod';

const UNREADABLE: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'it is closed to this user',
};

/** The text of the variable `name`, or of the file that `name_FILE` names. */
export function textOrFile(name: string, env = process.env): string | undefined {
  const [text, file] = [env[name], env[`${name}_FILE`]];
  if (text && file) throw new Error(`Both ${name} and ${name}_FILE are set. Remove one.`);
  // The setting itself, given to the wrong variable, would be quoted as the path.
  if (/\{\s*"/.test(file ?? '')) throw new Error(`${name}_FILE takes a path. Give the JSON itself to ${name}.`);
  try {
    return file ? decodeText(readFileSync(file)) : text || undefined;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`Could not read ${file}: ${UNREADABLE[code ?? ''] ?? code}.`, { cause });
  }
}

function firstMistake(text: string): string {
  let found: string | undefined;
  const onError: JSONVisitor['onError'] = (code, _offset, _length, line, column) => {
    const what = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    found ??= ` at line ${line + 1}, column ${column + 1}: ${what}`;
  };
  visit(text, { onError }, { disallowComments: true });
  return found ?? '';
}

/** No error quotes the text, which holds URLs and secrets. That is why JSON's own message is dropped. */
export function parseJsonSetting<Value>(name: string, text: string, schema: z.ZodType<Value>, example: string): Value {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Error(`${name} is not JSON${firstMistake(text)}. Write ${example}.`);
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

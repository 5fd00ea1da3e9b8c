import { RE2JS } from 're2js';

export type Expectation =
  | { kind: 'status_code'; code: number }
  | { kind: 'contains'; text: string }
  | { kind: 'regex'; pattern: RE2JS }
  | { kind: 'json'; pointer: string; value: string };

const FORMS = 'status_code:N, contains:TEXT, regex:PATTERN or json:POINTER=VALUE';

/** Stands for the claimed commit in a step's `command` and `expect`. */
export const withCommit = (text: string, commit: string): string => text.replaceAll('{{commit}}', commit);

/** Reads one `expect` entry, or throws a SyntaxError that says how to write it. */
export function parseExpectation(text: string): Expectation {
  const [, kind, argument = ''] = /^(\w+):(.+)$/s.exec(text) ?? [];
  switch (kind) {
    case 'status_code':
      if (!/^ *\d{1,3}$/.test(argument)) throw new SyntaxError('status_code takes a number, as in status_code:200');
      return { kind, code: Number(argument) };
    case 'contains':
      return { kind, text: argument };
    case 'regex':
      return { kind, pattern: compile(argument) };
    case 'json': {
      const [, pointer, value] = /^(\/[^=]*|)=(.*)$/s.exec(argument) ?? [];
      if (pointer === undefined || value === undefined) {
        throw new SyntaxError('json takes a JSON pointer and a value, as in json:/status/phase=Running');
      }
      return { kind, pointer, value };
    }
    default:
      throw new SyntaxError(`must be ${FORMS}`);
  }
}

function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern, RE2JS.MULTILINE);
  } catch (cause) {
    const hint = 'Patterns use RE2 syntax, which runs in linear time and has no look-around or back-references.';
    throw new SyntaxError(`${(cause as Error).message}. ${hint}`, { cause });
  }
}

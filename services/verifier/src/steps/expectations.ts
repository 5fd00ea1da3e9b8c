import { isDeepStrictEqual } from 'node:util';
import { type Expectation, parseExpectation, withCommit } from '@countersign/contracts/expectation';
import { expectationsOf, type Step } from '@countersign/contracts/step';
import { LRUCache } from 'lru-cache';
import { ClaimFailed } from '@countersign/proof/inconclusive';
import { cleanLog } from './log';

export interface Ending {
  /** The exit code, or the HTTP status. */
  code: number;
  /** The body, or stdout and then stderr. `json:` reads the first; `contains:` and `regex:` may match in any. */
  texts: string[];
}

export interface Comparison {
  passed: boolean;
  /** What was not met, or everything when all was. */
  expected: string;
  actual: string;
}

const SHOWN_BYTES = 300;
const parsed = new LRUCache<string, Expectation>({ max: 500, memoMethod: (text) => parseExpectation(text) });

/** Puts the claimed commit in place of `{{commit}}`. */
export function fillCommit(text: string, commit: string | undefined): string {
  if (commit !== undefined) return withCommit(text, commit);
  if (text.includes('{{commit}}'))
    throw new ClaimFailed('A step uses {{commit}}, and the claim names no commit. Claim again with one.');
  return text;
}

/** A step's `expect`, with the exit code or status that it implies. */
export class Expectations {
  /** The exit code or status that the step asks for, if it names one. */
  readonly code: number | undefined;
  private readonly entries: { text: string; expectation: Expectation }[];
  private readonly isHttp: boolean;

  constructor(step: Step, commit: string | undefined) {
    this.isHttp = step.type === 'http';
    this.entries = expectationsOf(step).map((written) => {
      const text = fillCommit(written, commit);
      return { text, expectation: parsed.memo(text) };
    });
    for (const { expectation } of this.entries) if (expectation.kind === 'status_code') this.code = expectation.code;
  }

  /** All that is expected, in words. */
  toString(): string {
    return [...(this.code === undefined ? [this.usualCode()] : []), ...this.entries.map(({ text }) => text)].join(', ');
  }

  /** `secrets` are kept out of `actual`. */
  check({ code, texts }: Ending, secrets: string[] = []): Comparison {
    const ended = `${this.isHttp ? 'status' : 'exit code'} ${code}`;
    const show = (text: string): string => cleanLog(text.trim(), secrets, SHOWN_BYTES);
    const expected: string[] = [];
    const actual = new Set<string>();
    if (this.code === undefined && (this.isHttp ? code < 200 || code > 299 : code !== 0)) {
      expected.push(this.usualCode());
      actual.add(ended);
    }
    for (const { text, expectation } of this.entries) {
      if (holds(expectation, code, texts)) continue;
      expected.push(text);
      if (expectation.kind === 'status_code') actual.add(ended);
      else if (expectation.kind === 'json') actual.add(describeJson(texts[0] ?? '', expectation.pointer, show));
      else actual.add(`${this.isHttp ? 'body' : 'output'} ${JSON.stringify(show(texts.join('')))}`);
    }
    if (expected.length === 0) return { passed: true, expected: this.toString(), actual: ended };
    return { passed: false, expected: expected.join(', '), actual: [...actual].join(', ') };
  }

  private usualCode(): string {
    return this.isHttp ? 'a 2xx status' : 'exit code 0';
  }
}

function holds(expectation: Expectation, code: number, texts: string[]): boolean {
  switch (expectation.kind) {
    case 'status_code':
      return code === expectation.code;
    case 'contains':
      return texts.some((text) => text.includes(expectation.text));
    case 'regex':
      // An empty stderr beside some output must not satisfy `^$`.
      return texts.some(
        (text, index) =>
          (index === 0 || text !== '') && expectation.pattern.matcher(text.replaceAll('\r\n', '\n')).find(),
      );
    case 'json': {
      const found = follow(parseJson(texts[0] ?? ''), expectation.pointer);
      // `=Running` and `="Running"` both mean the string; `=3` matches 3 or "3".
      return (
        found !== undefined && (found === expectation.value || isDeepStrictEqual(found, parseJson(expectation.value)))
      );
    }
  }
}

function describeJson(text: string, pointer: string, show: (text: string) => string): string {
  const document = parseJson(text);
  if (document === undefined) return `not JSON: ${JSON.stringify(show(text))}`;
  const found = follow(document, pointer);
  if (found === undefined) return `nothing at ${pointer} in ${show(text)}`;
  return typeof found === 'object' && found !== null
    ? `another value at ${pointer} in ${show(text)}`
    : `${pointer}=${show(JSON.stringify(found))}`;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** RFC 6901. */
function follow(document: unknown, pointer: string): unknown {
  let value = document;
  for (const token of pointer.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof value !== 'object' || value === null || !Object.prototype.propertyIsEnumerable.call(value, key))
      return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Problem } from '@countersign/contracts/problem';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from 'yaml';
import { UsageError } from './errors';
import { textOf } from './read-text';
import { firstMistake, QUOTE_IT } from './yaml-mistakes';

/** Runs `use` on a YAML or JSON file, or on standard input for `-`. A refusal that points into it gains the line. */
export async function withInputFile<Result>(
  path: string,
  use: (value: Record<string, unknown>) => Promise<Result> | Result,
): Promise<Result> {
  const name = path === '-' ? 'standard input' : path;
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${name}:${lineCounter.linePos(offset).line}`;
  const text = decode(path === '-' ? await buffer(process.stdin) : await readFile(path), name);
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const mistake = firstMistake(document, text);
  if (mistake) throw new UsageError(`${at(mistake.offset)}: ${mistake.message}`);
  if (!isMap(document.contents)) throw new UsageError(`${name} must hold fields and their values, as YAML or JSON.`);

  try {
    return await use(valueOf(document, name));
  } catch (error) {
    if (!(error instanceof Problem) || !error.details.errors) throw error;
    const lines = error.details.errors.map(({ pointer, detail }) => {
      const advice = /must be a string, not an? (?:object|number|boolean)$/.test(detail) ? `. ${QUOTE_IT}` : '';
      return `${at(offsetOf(document, pointer))}: ${pointer.slice(1)}: ${detail}${advice}`;
    });
    throw Problem.from({ ...error.details, detail: lines.join('\n') });
  }
}

function decode(bytes: Buffer, name: string): string {
  const text = textOf(bytes, name).replace(/\r(?!\n)/g, '\n');
  const lost = text.indexOf('\uFFFD');
  if (lost === -1 || isUtf8(bytes)) return text;
  const line = text.slice(0, lost).split('\n').length;
  throw new UsageError(`${name}:${line}: This line has a character in another encoding. Save the file as UTF-8.`);
}

function valueOf(document: Document, name: string): Record<string, unknown> {
  // YAML would read a commit id such as 1234e567… as a number, and lose it.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' && node.source?.length === 40) node.value = node.source;
    },
  });
  try {
    return document.toJS({ maxAliasCount: 10_000 }) as Record<string, unknown>;
  } catch (error) {
    throw new UsageError(`${name}: ${(error as Error).message}`);
  }
}

/** Where the field that a JSON pointer names is written, or else the nearest thing around it. */
function offsetOf(document: Document, pointer: string): number | undefined {
  let node: unknown = document.contents;
  let offset = (node as Node).range?.[0];
  for (const part of pointer
    .split('/')
    .slice(1)
    .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'))) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
    node = isSeq(node) ? node.items[Number(part)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0];
  }
  return offset;
}

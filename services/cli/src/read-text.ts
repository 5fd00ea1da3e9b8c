import { readFile } from 'node:fs/promises';
import { decodeText } from '@countersign/repo/text';
import { UsageError } from './errors';

/** The text of what the user gave as `name`. */
export function textOf(bytes: Uint8Array, name: string): string {
  const text = decodeText(bytes);
  if (!text.includes('\0')) return text;
  throw new UsageError(
    `${name} is not text: it holds NUL bytes, as a binary file does, or UTF-16 without a byte order mark. Save it as UTF-8 without them.`,
  );
}

export const readText = async (path: string): Promise<string> => textOf(await readFile(path), path);

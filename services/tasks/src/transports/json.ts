import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';

const decoder = new TextDecoder('utf-8', { fatal: true });
const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/** An empty list or object counts twice here, so twice the limit is sure to be past it. */
const MOST_MARKS = 2 * limits.valuesPerCall;

/** Parsed, the largest body can hold eleven million objects and take 700 MB. So its values are counted as bytes first. */
function hasTooManyValues(bytes: Uint8Array): boolean {
  let marks = 0;
  let inText = false;
  for (let index = 0; index < bytes.length && marks <= MOST_MARKS; index++) {
    const byte = bytes[index];
    if (byte === BACKSLASH) index++;
    else if (byte === QUOTE) inText = !inText;
    else if (!inText && (byte === COMMA || byte === BRACKET || byte === BRACE)) marks++;
  }
  return marks > MOST_MARKS;
}

export function parseJson(bytes: Uint8Array): unknown {
  if (bytes.length > MOST_MARKS && hasTooManyValues(bytes))
    throw new Problem('E_TOO_LARGE', `A call may hold at most ${limits.valuesPerCall} values.`);
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch (error) {
    throw new Problem('E_MALFORMED', `The body is not JSON in UTF-8: ${(error as Error).message.toWellFormed()}`);
  }
}

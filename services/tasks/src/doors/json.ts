import { Problem } from '@countersign/contracts/problem';

const decoder = new TextDecoder('utf-8', { fatal: true });

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch (error) {
    throw new Problem('E_MALFORMED', `The body is not JSON in UTF-8: ${(error as Error).message.toWellFormed()}`);
  }
}

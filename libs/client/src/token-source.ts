import { readFileSync } from 'node:fs';
import { Problem } from '@countersign/contracts/problem';

/** A token, or a function that is asked for the present one before each request. */
export type TokenSource = string | (() => string | Promise<string>);

/** Reads the file each time, since Kubernetes and secret managers replace it while a program runs. */
export const tokenFromFile = (path: string) => (): string => {
  let token: string;
  try {
    token = readFileSync(path, 'utf8').trim();
  } catch (error) {
    // The path is not repeated, since it may be the token itself, given to the wrong setting.
    throw new Problem(
      'E_UNAUTHENTICATED',
      `The token’s file cannot be read: ${(error as NodeJS.ErrnoException).code}.`,
    );
  }
  if (/^[!-~]+$/.test(token)) return token;
  throw new Problem('E_UNAUTHENTICATED', `${path} must hold one token and nothing else.`);
};

import { fileURLToPath } from 'node:url';

/** The built command: beside this code when it is bundled, in dist when it runs from source. */
export const PROGRAM = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../../../dist/countersign.js' : 'countersign.js', import.meta.url),
);

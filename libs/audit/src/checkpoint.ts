import type { KeyObject } from 'node:crypto';
import { Checkpoint, type Signed } from '@countersign/contracts/record';
import { openSigned, signJson } from './dsse';

const TYPE = 'application/vnd.countersign.checkpoint+json';
const KEPT_PER_DOUBLING = 2;

export const signCheckpoint = (checkpoint: Checkpoint, key: KeyObject): Signed => signJson(TYPE, checkpoint, key);

export const openCheckpoint = (text: string, key: KeyObject): Checkpoint =>
  Checkpoint.parse(openSigned(TYPE, text, key));

/** Of checkpoints in the order of their signing, those that no acknowledged restore has made void. */
export function inForce<Item extends Checkpoint>(checkpoints: Item[]): Item[] {
  const restores = checkpoints.at(-1)?.restores ?? [];
  return checkpoints.filter(({ position, restores: known }) =>
    restores.slice(known.length).every(({ lost_from }) => position < lost_from),
  );
}

/**
 * The latest checkpoint covers the whole log; older ones only narrow down where it was changed. So they are kept
 * further apart the older they are, and their number grows with the logarithm of the log's length.
 */
export function worthKeeping(checkpoints: Checkpoint[]): Checkpoint[] {
  const head = checkpoints.at(-1)?.position ?? 0;
  const ages = checkpoints.map(({ position }) => Math.floor(KEPT_PER_DOUBLING * Math.log2(head - position + 1)));
  return checkpoints.filter((_, index) => ages[index] !== ages[index - 1]);
}

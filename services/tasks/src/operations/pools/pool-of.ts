import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';

export function poolOf(caller: Identity): string {
  if (caller.kind === 'pool') return caller.pool;
  throw new Problem('E_FORBIDDEN', `${caller.name} is no pool’s worker.`);
}

import { type Caller, sees } from '@countersign/contracts/actor';
import { INSTALLATION } from '@countersign/contracts/project';
import type { Fault } from '@countersign/contracts/record';

const WITHHELD = 'An admin of the installation can see what differs, with `countersign audit verify`.';

/** Every member learns whether the record is sound. What is said of a fault may name a task of any project. */
export const asSeenBy = <Findings extends { fault?: Fault }>({ sight }: Caller, found: Findings): Findings =>
  !found.fault || sees(sight, INSTALLATION) ? found : { ...found, fault: { ...found.fault, detail: WITHHELD } };

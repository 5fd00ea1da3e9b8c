import type { Input } from '@countersign/contracts/operations';

type Command =
  | 'restart_run'
  | 'file_claim'
  | 'close_on_artifact'
  | 'flag_evidence'
  | 'mark_abandoned'
  | 'lapse_lease'
  | 'record_landing'
  | 'check_branch'
  | 'start_recheck';

/** A command that would bring the board in line with what was seen, and the reason in a sentence. */
export type Action = { [Name in Command]: { operation: Name; input: Input<Name>; reason: string } }[Command];

/** One row of the reconciler's table. It only looks, which is what makes a dry run possible. */
export interface Sweep {
  readonly name: string;
  /** The least pause between two sweeps. */
  readonly pauseMs: number;
  /** Whether something has happened that should not wait for the next sweep. */
  isUrgent?(): Promise<boolean>;
  /** `skip` hears of what could not be looked at. */
  find(skip: (reason: string) => void, stopping: AbortSignal): AsyncGenerator<Action[]>;
}

export async function* pages<Item>(
  list: (cursor?: number) => Promise<{ items: Item[]; next_cursor?: number }>,
): AsyncGenerator<Item[]> {
  let cursor: number | undefined;
  do {
    const page = await list(cursor);
    if (page.items.length > 0) yield page.items;
    cursor = page.next_cursor;
  } while (cursor !== undefined);
}

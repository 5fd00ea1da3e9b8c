// Reads what version 0.1.0 kept of one agent's work in one work tree.
import { join } from 'node:path';
import type { Adopted } from '@countersign/agents/turns/step';
import type { Files, Trees } from '@countersign/agents/turns/trees';
import { readPrivateJson } from '@countersign/local/private-file';
import { orNothing } from '@countersign/repo/git/git';

interface State {
  /** The files without the agent's unverified changes. */
  base: Files;
  /** The files at the last start or stop. */
  seen: Files;
  task?: string;
  /** The task waits for the person, and its changes are in `base`. */
  held?: boolean;
  /** The files that were last rejected. */
  judged?: { tree: string };
}

/** The files as that version last saw them, and the agent's changes in them that have no verdict or were rejected. */
export async function readReleasedTurn(
  folder: string,
  trees: Trees,
): Promise<{ seen: Files; edits: Adopted[] } | undefined> {
  const state = readPrivateJson<State>(join(folder, 'state.json'));
  const changes = state && (await orNothing(trees.diff(state.base.tree, state.seen.tree)));
  if (!changes) return undefined;
  const { seen, judged, held, task } = state;
  const standing = judged?.tree === seen.tree ? 'rejected' : 'fresh';
  return { seen, edits: changes.map((change) => ({ ...change, standing, task: held ? undefined : task })) };
}

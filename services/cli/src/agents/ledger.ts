import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { HookEvent } from '@countersign/agents/hook-protocol';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import { keyOf } from './project';
import { type Snapshot, Snapshots } from './snapshots';

interface State {
  /** The files without the agent's unverified changes. */
  base: Snapshot;
  /** The files at the last start or stop. */
  seen: Snapshot;
  /** A turn that has started and not stopped. */
  turn?: { session?: string; title?: string };
  /** The task that carries the strikes. */
  task?: string;
  /** Its claim passed with disclosures, so `base` has moved on. It counts again only if the person declines it. */
  held?: boolean;
  /** The held claim that the agent was sent back to mend. Until it has answered, `base` stays where it was. */
  sentBack?: number;
  /** The files that the last rejection was about, and what to tell the person while they stay so. */
  judged?: { tree: string; tell: string };
  /** The files whose summary a gate has refused once. */
  refused?: string;
}

const TITLE_LENGTH = 120;

/** Tells one agent's changes in one work tree from the person's, across turns. */
export class Ledger {
  private constructor(
    readonly snapshots: Snapshots,
    private readonly file: string,
    /** The files as they are. */
    readonly now: Snapshot,
    public state: State,
  ) {}

  /** With no earlier turn on record, whatever is not committed counts as the agent's. */
  static async open(projectFolder: string, tree: WorkTree, agent: string): Promise<Ledger> {
    const folder = join(projectFolder, `${agent}-${keyOf(tree.root)}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const snapshots = await Snapshots.open(projectFolder, tree);
    const now = await snapshots.take(tree.root);
    const committed = { ...now, tree: now.head?.tree ?? now.tree };
    const file = join(folder, 'state.json');
    return new Ledger(snapshots, file, now, readPrivateJson<State>(file) ?? { base: committed, seen: committed });
  }

  /** Takes the files as they are for the person's, unless there is a record that says otherwise. */
  begin(): void {
    if (existsSync(this.file)) return;
    this.settle();
    this.save();
  }

  /** What changed since the agent stopped is the person's, and joins the base. */
  async startTurn({ session, prompt }: HookEvent): Promise<void> {
    const { now, state } = this;
    const { turn, base, seen } = state;
    // An interrupted turn leaves changes of the agent's that no stop has seen, until the person commits or drops them.
    const isInterrupted = turn !== undefined && (turn.session === session || now.tree !== now.head?.tree);
    const title = [...(prompt?.trim().split('\n', 1)[0] ?? '')].slice(0, TITLE_LENGTH).join('');
    state.turn = { session, title: (isInterrupted && turn.title) || title };
    if (isInterrupted) return;
    state.seen = now;
    if (base.tree === seen.tree) state.base = now;
    else if (now.tree !== seen.tree) {
      const carried = await this.snapshots.replay(seen.tree, now.tree, base.tree);
      // Edits to the agent's own lines cannot be told from its work, and are judged with it.
      if (carried) state.base = { ...now, tree: carried };
      // The person's edits alone must not cost the agent a strike.
      if (state.judged?.tree === seen.tree) state.judged.tree = now.tree;
    }
  }

  /** Nothing is owed for the files as they are. */
  settle(held?: string): void {
    this.state = { base: this.now, seen: this.now, ...(held && { task: held, held: true }) };
  }

  /** A stop that was blocked does not end the turn. */
  noteStop({ session }: HookEvent, wasBlocked: boolean): void {
    this.state = { ...this.state, seen: this.now, turn: wasBlocked ? { ...this.state.turn, session } : undefined };
  }

  baseCommit(): Promise<string> {
    return this.snapshots.commitOf(this.state.base);
  }

  save(): void {
    writePrivateJson(this.file, this.state);
  }
}

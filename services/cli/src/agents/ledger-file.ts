import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HOOK_SECONDS, type HookEvent } from '@countersign/agents/hook-protocol';
import type { AgentName } from '@countersign/agents/names';
import type { Look } from '@countersign/agents/turns/attribute';
import { shelvedAmong, type Site } from '@countersign/agents/turns/claims';
import { emptyLedger, isOpen, type Ledger } from '@countersign/agents/turns/ledger';
import { type Event, type Next, step } from '@countersign/agents/turns/step';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { lock } from 'proper-lockfile';
import { type AgentProcess, findAgentProcess, hasEnded } from './agent-process';
import { GitTrees } from './git-trees';
import { dataFolder, type DataOptions, keyOf, projectFolder } from './project';
import { conductOf, sizesOf, type Transcript } from './read-transcript';
import { readReleasedTurn } from './released-turn';
import { Snapshots } from './snapshots';
import { type Seen, Survey } from './survey';

interface Stored {
  ledger: Ledger;
  seen?: Seen;
  transcripts: Record<string, Transcript & { process?: AgentProcess }>;
}

interface Firing {
  key: string;
  agent: AgentName;
  input: HookEvent;
}

const RETRY_MS = 50;

/** A holder touches its lock each second, so that of a hook that was killed is taken over after a few. */
async function locked<T>(path: string, work: () => Promise<T>): Promise<T> {
  const release = await lock(path, {
    realpath: false,
    stale: 6000,
    update: 1000,
    retries: { retries: (HOOK_SECONDS * 1000) / RETRY_MS, factor: 1, minTimeout: RETRY_MS },
    // A machine that slept has lost the lock, and the work is still best finished.
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** One repository's ledger on disk. Each event is one whole write under a lock, so a hook may be killed at any point. */
export class LedgerFile {
  /** The work trees and branches, as of this hook's latest look. */
  sites: Site[] = [];
  private readonly file: string;

  private constructor(
    readonly snapshots: Snapshots,
    private readonly folder: string,
    private readonly root: string,
    private readonly runsFolder: string,
  ) {
    this.file = join(folder, 'ledger.json');
  }

  static async open(options: DataOptions, tree: WorkTree): Promise<LedgerFile> {
    const folder = projectFolder(options, tree);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return new LedgerFile(
      await Snapshots.open(folder, tree),
      folder,
      tree.root,
      join(dataFolder(options), 'runs', '/'),
    );
  }

  /** `countersign run` makes the claims for its own work trees. */
  isRuns(root: string): boolean {
    return join(root).startsWith(this.runsFolder);
  }

  read(): Stored {
    return readPrivateJson<Stored>(this.file) ?? { ledger: emptyLedger(), transcripts: {} };
  }

  /** Takes the files as they are for the person's, unless there is a record that says otherwise. */
  begin(): Promise<void> {
    return locked(this.file, async () => {
      if (existsSync(this.file)) return;
      const stored = this.read();
      writePrivateJson(this.file, { ...stored, seen: (await this.survey(stored)).seen });
    });
  }

  /** Gives what version 0.1.0 left open in this work tree to the agent's first session there, with its strikes. */
  async adopt(session: string, agent: AgentName): Promise<void> {
    const { root } = this;
    const folder = join(this.folder, `${agent}-${keyOf(root)}`);
    if (!existsSync(folder)) return;
    await locked(this.file, async () => {
      const turn = await readReleasedTurn(folder, new GitTrees(this.snapshots));
      if (turn) {
        const stored = this.read();
        if (!stored.seen) {
          // A turn may be under way, in which all since that version's last look is the agent's.
          stored.seen = (await this.survey(stored)).seen;
          Object.assign(stored.seen.workTrees[root] ?? {}, { files: turn.seen, mark: turn.seen.head?.commit ?? '' });
        }
        this.save(stored, { type: 'adopt', session, agent, root, look: { time: Date.now() }, edits: turn.edits });
      }
      rmSync(folder, { recursive: true, force: true });
    });
  }

  /** Hooks that fire for one session's stop at the same moment take turns, while other sessions go on. */
  asOnlyHookOf<T>(session: string, work: () => Promise<T>): Promise<T> {
    return locked(join(this.folder, `stop-${keyOf(session)}`), work);
  }

  tell(event: Event): Promise<Next> {
    return locked(this.file, async () => this.save(this.read(), event));
  }

  /** Looks at the repository for the session whose hook this is, and tells the ledger the event that is made of that. */
  lookAndTell({ key, agent, input }: Firing, eventOf: (look: Look) => Event, mayOwn: boolean): Promise<Next> {
    return locked(this.file, async () => {
      const stored = this.read();
      const { ledger, transcripts } = stored;
      const survey = await this.survey(stored);
      this.sites = survey.sites;
      const open = Object.entries(ledger.sessions).flatMap(([each, session]) => (isOpen(session) ? each : []));
      const suspects = [...open, ...(mayOwn ? [key] : [])];
      // What changed with nobody at work is the person's, and need not be read.
      const places = suspects.length > 0 ? await survey.places() : [];

      const own = (transcripts[key] ??= { cwd: this.root, atStart: {}, atLastLook: {} });
      Object.assign(own, { path: input.transcript ?? own.path, cwd: input.cwd ?? own.cwd });
      const gone = Object.entries(transcripts).flatMap(([each, { process }]) =>
        process && hasEnded(process) ? each : [],
      );
      if (!mayOwn || gone.includes(key)) own.process = await findAgentProcess(agent);
      if (!input.isWakeUp) own.turnText = input.turnText;
      const conduct: Look['conduct'] = {};
      for (const each of new Set([...suspects, key])) {
        const transcript = transcripts[each];
        if (!transcript) continue;
        const sizes = sizesOf(transcript.path);
        conduct[each] = conductOf(transcript, sizes, places.length > 0);
        transcript.atLastLook = sizes;
      }
      const shelved = shelvedAmong(this.sites).map(({ branch }) => branch);
      const look = { time: survey.time, places, branches: survey.movedBranches, shelved, gone, conduct };
      return this.save({ ...stored, seen: survey.seen }, eventOf(look));
    });
  }

  private survey({ ledger, seen }: Stored): Promise<Survey> {
    const watched = Object.values(ledger.sessions).flatMap((session) => (isOpen(session) ? session.roots : []));
    return Survey.take(this.snapshots, seen, { root: this.root, watched, isSkipped: (root) => this.isRuns(root) });
  }

  private save({ ledger: before, seen, transcripts: all }: Stored, event: Event): Next {
    const { ledger, next } = step(before, event);
    const transcripts = Object.entries(all).flatMap(([key, transcript]) => {
      const session = ledger.sessions[key];
      const isBetweenTurns = session?.phase === 'idle' || session?.startedAt !== before.sessions[key]?.startedAt;
      return session ? [[key, isBetweenTurns ? { ...transcript, atStart: transcript.atLastLook } : transcript]] : [];
    });
    writePrivateJson(this.file, { ledger, seen, transcripts: Object.fromEntries(transcripts) } satisfies Stored);
    return next;
  }
}

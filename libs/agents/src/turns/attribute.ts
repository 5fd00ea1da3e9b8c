// Whose each change is. Only sessions with a turn under way can have made one, and their transcripts decide among them.
import { fileOf, isOpen, isStale, type Ledger, note, type Session } from './ledger';
import type { Change, Version } from './trees';

/** What a session's transcript shows of its turn. */
export interface Conduct {
  /** The files that its editing tools named, by their whole paths. */
  edited: string[];
  /** The input of each other call that could change a file, such as a shell command. */
  commands: string[];
  /** A transcript with no call at all may be of a kind that we cannot read. */
  logsCalls: boolean;
  /** When it was last added to, if that was since the last look. */
  grewAt?: number;
  isMidCall: boolean;
}

/** What has happened in one work tree since the last look. */
export interface Place {
  root: string;
  /** It was made since then, and may be gone again. */
  isNew: boolean;
  /** Git has checked out another commit there. */
  hasSwitched: boolean;
  /** `borrowed` is the file with just those of the edit's changes that someone else's commits had already made. */
  edits: (Change & { borrowed?: Version })[];
  brought: Change[];
}

/** All that a hook can see when it fires. */
export interface Look {
  time: number;
  places: Place[];
  /** The branches that have moved. */
  branches: string[];
  /** The branches that no work tree has checked out. */
  shelved: string[];
  /** The sessions whose process has ended. */
  gone: string[];
  conduct: Record<string, Conduct | undefined>;
}

interface Suspect {
  key: string;
  session: Session;
  conduct?: Conduct;
  isQuiet: boolean;
}

const [NOT, FAINT, ABLE, NAMED] = [0, 1, 2, 3];

function likelihood({ session, conduct, isQuiet }: Suspect, root: string, path: string): number {
  const atMost = (rank: number): number => (isQuiet ? FAINT : rank);
  if (conduct?.edited.includes(fileOf({ root, path }))) return atMost(NAMED);
  if (!session.roots.includes(root)) return NOT;
  if (!conduct || conduct.commands.length > 0) return atMost(ABLE);
  return conduct.logsCalls ? NOT : FAINT;
}

/** Whether a session may have gone into a work tree that is not its own, or have made it. */
function mayVisit({ conduct, isQuiet }: Suspect, { root, isNew }: Place): boolean {
  if (isQuiet || !conduct?.logsCalls) return !isQuiet;
  const name = root.slice(root.lastIndexOf('/') + 1);
  return conduct.commands.some((command) => command.includes(name) || (isNew && /worktree/i.test(command)));
}

/** Enters a look's changes as edits or notes. `caller` is the session whose hook took it. Any other change is the person's. */
export function attribute(ledger: Ledger, look: Look, caller?: string): void {
  const { time, places, branches, shelved, gone, conduct } = look;
  for (const edit of ledger.edits)
    if (edit.leftOn && (branches.includes(edit.leftOn) || !shelved.includes(edit.leftOn))) delete edit.leftOn;
  const suspects = Object.entries(ledger.sessions).flatMap(([key, session]): Suspect[] => {
    if (!isOpen(session)) return [];
    const shown = conduct[key];
    const activeAt = key === caller ? time : shown?.grewAt;
    const isActive = activeAt !== undefined;
    if (isActive) session.activeAt = Math.max(session.activeAt, activeAt);
    session.branches = [...new Set([...session.branches, ...branches])];
    const hasPaused = shown !== undefined && !shown.isMidCall && session.phase === 'working';
    return [{ key, session, conduct: shown, isQuiet: !isActive && (hasPaused || isStale(session, ledger.lookedAt)) }];
  });
  ledger.lookedAt = time;
  for (const place of places) attributePlace(ledger, place, suspects);
  // This comes last, since a session may have made these changes before it was killed.
  for (const { key, session } of suspects) session.isGone = key !== caller && gone.includes(key);
}

const hasMerged = ({ conduct }: Suspect): boolean =>
  conduct?.commands.some((command) => /--squash|cherry-pick/.test(command)) === true;

const keys = (suspects: Suspect[]): string[] => suspects.map(({ key }) => key);

function attributePlace(ledger: Ledger, place: Place, suspects: Suspect[]): void {
  const { root, hasSwitched } = place;
  const visitors = suspects.filter((suspect) => mayVisit(suspect, place));
  if (place.isNew) for (const { session } of visitors) session.roots = [...new Set([...session.roots, root])];
  const residents = suspects.filter(({ session }) => session.roots.includes(root));
  const awake = residents.filter(({ isQuiet }) => !isQuiet);
  const onlookers = keys(awake.length > 0 ? awake : visitors);
  const here = (changes: Change[]): (Change & { root: string })[] => changes.map((change) => ({ ...change, root }));
  note(ledger, onlookers, awake.length > 0 ? 'brought' : 'elsewhere', here(place.brought));

  for (const { borrowed, ...change } of place.edits) {
    const ranks = suspects.map((suspect) => likelihood(suspect, root, change.path));
    const top = Math.max(NOT, ...ranks);
    const makers = suspects.filter((_, index) => top > NOT && ranks[index] === top);
    const isFaint = makers.every(({ isQuiet }) => isQuiet);
    if (isFaint) note(ledger, onlookers, awake.length > 0 ? 'not_the_agent' : 'elsewhere', here([change]));
    if (makers.length === 0) continue;

    // An agent may well write a line that some branch has too, so only a merge explains a part of its edit.
    if (borrowed !== undefined && ((borrowed === change.to && top < NAMED) || makers.some(hasMerged))) {
      note(ledger, keys(makers), 'brought', here([{ ...change, to: borrowed }]));
      if (borrowed === change.to) continue;
      change.from = borrowed;
    }
    if (new Set(makers.map(({ session }) => session.agent)).size > 1)
      note(ledger, keys(makers), 'shared', here([change]));
    else {
      // Without a transcript nothing tells the person's edits in an interrupted turn from the agent's, unless git does.
      const canTell = hasSwitched || isFaint || makers.some(({ conduct }) => conduct?.logsCalls);
      const [by, isAssumed] = [keys(makers), top < NAMED && canTell];
      ledger.edits.push({ ...change, id: ledger.nextId++, root, by, standing: 'fresh', isAssumed, isFaint });
    }
  }
}

// What the hook remembers of one repository: who is at work where, and which edits have no verdict yet.
import type { Said } from '@countersign/client/claim-lines';
import type { HookAnswer, Moment } from '../hook-protocol';
import type { AgentName } from '../names';
import type { Change } from './trees';

export interface Session {
  agent: AgentName;
  /** The work trees in which it works, its own first. */
  roots: string[];
  /** It is `waiting` for a subagent after a stop, and `checking` while the hook has not answered one. */
  phase: 'working' | 'waiting' | 'checking' | 'idle';
  startedAt: number;
  /** When it last showed life. */
  activeAt: number;
  /** Its process has ended since. */
  isGone?: boolean;
  /** What the person has asked of it since it last owed nothing. */
  prompts: string[];
  /** The branches that have moved during its turn. */
  branches: string[];
  /** What it has said of its work during the turn. */
  fields: Said['fields'];
  /** What it was sent back for at no strike, which happens once for each. */
  asked: string[];
  /** The hooks that have fired for its latest start or stop, and what the first one answered. */
  round?: { moment: Moment; agent: AgentName; hooks: string[]; reply?: Reply; repliedAt?: number };
}

export interface Edit extends Change {
  id: number;
  root: string;
  /** The session that made it, or each of one agent's sessions that may have. */
  by: string[];
  /** Only a `fresh` edit calls for a claim, which then takes the `paused` and `rejected` ones along. */
  standing: 'fresh' | 'paused' | 'rejected' | 'held';
  /** It is the session's only if the turn goes on to its stop. After an interrupt it may as well be the person's. */
  isAssumed?: boolean;
  /** The session showed no life at the time, so this is most likely the person's. */
  isFaint?: boolean;
  /** The session answers for it only because it was the last to stop of those that may have made it. */
  isInherited?: boolean;
  /** The person has heard that it is unverified. */
  isTold?: boolean;
  /** The branch that has it, which nobody has checked out. It is not owed until someone goes back there. */
  leftOn?: string;
  task?: string;
  /** The commit of the latest claim that had it. */
  claim?: string;
}

/** Why a change was not checked. Each has its sentence in the CLI's `turn-messages.ts`. */
export type Why =
  | 'unfinished'
  | 'subagent'
  | 'contested'
  | 'other_session'
  | 'shared'
  | 'interrupted'
  | 'not_the_agent'
  | 'elsewhere'
  | 'brought'
  | 'lost';

export interface Unchecked {
  why: Why;
  root: string;
  path: string;
}

/** Kept until a stop tells the person. */
export interface Note extends Unchecked {
  session: string;
  /** The version that git brought. */
  to?: string;
}

export interface Reply extends HookAnswer {
  unchecked: Unchecked[];
}

export interface Ledger {
  sessions: Record<string, Session>;
  /** Oldest first. */
  edits: Edit[];
  notes: Note[];
  nextId: number;
  lookedAt: number;
}

export const emptyLedger = (): Ledger => ({ sessions: {}, edits: [], notes: [], nextId: 1, lookedAt: 0 });

/** An agent tells no hook of an interrupt, so a turn that shows no life for this long is taken to be over. */
const STALE_MS = 30 * 60_000;

export const isOpen = ({ phase }: Session): boolean => phase === 'working' || phase === 'waiting';
export const isStale = ({ activeAt, isGone = false }: Pick<Session, 'activeAt' | 'isGone'>, time: number): boolean =>
  isGone || time - activeAt > STALE_MS;
export const isAtWork = (session: Session, time: number): boolean => isOpen(session) && !isStale(session, time);

/** Whether `other` has shown life during the turn of `session`, and so can be left to answer for itself. */
export const isAlongside = (other: Session, session: Session, time: number): boolean =>
  isAtWork(other, time) && other.activeAt > session.startedAt;

export const sessionOf = (ledger: Ledger, key: string): Session => ledger.sessions[key] as Session;

/** The edits that a session answers for, alone or with others. */
export const editsOf = ({ edits }: Ledger, key: string): Edit[] => edits.filter(({ by }) => by.includes(key));

export const isOwed = ({ standing, leftOn }: Edit): boolean => standing !== 'held' && !leftOn;

export const fileOf = ({ root, path }: Pick<Edit, 'root' | 'path'>): string => `${root}/${path}`;

export function note(ledger: Ledger, sessions: string[], why: Why, files: Omit<Note, 'why' | 'session'>[]): void {
  for (const session of sessions)
    for (const { root, path, to } of files) ledger.notes.push({ session, why, root, path, to });
}

export function drop(ledger: Ledger, edits: Edit[]): void {
  const dropped = new Set(edits);
  ledger.edits = ledger.edits.filter((edit) => !dropped.has(edit));
}

/** The edits become part of the base, and each session that may have made them tells the person so. */
export function giveUp(ledger: Ledger, edits: Edit[], why: Why): void {
  for (const edit of edits) note(ledger, edit.by, why, [edit]);
  drop(ledger, edits);
}

const PROMPTS_KEPT = 10;

/** The first prompt stays, since it is the request. */
export function addPrompts(session: Session, prompts: string[]): void {
  const all = [...session.prompts.filter((prompt) => !prompts.includes(prompt)), ...prompts];
  session.prompts = all.filter((_, index) => index === 0 || index > all.length - PROMPTS_KEPT);
}

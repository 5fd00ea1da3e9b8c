// The rule: every change that an agent makes is checked once, charged to that agent, or reported as unchecked.
import type { Said } from '@countersign/client/claim-lines';
import { type HookAnswer, type Moment, PROTOCOLS } from '../hook-protocol';
import type { AgentName } from '../names';
import { attribute, type Look } from './attribute';
import {
  addPrompts,
  type Edit,
  editsOf,
  giveUp,
  isOpen,
  isOwed,
  isStale,
  type Ledger,
  type Note,
  note,
  type Reply,
  type Session,
  sessionOf,
} from './ledger';
import { leave, type Outcome, record } from './outcome';
import { forgetOld, report } from './report';
import { inherit, mustWait } from './sharing';

/** One firing of a hook. */
export interface Call {
  session: string;
  agent: AgentName;
  /** Which installation of the hook this is. Each fires once for a start or a stop. */
  hook: string;
  firedAt: number;
  sentAt?: number;
  root: string;
  look: Look;
}

export type Adopted = Pick<Edit, 'path' | 'from' | 'to' | 'standing' | 'task'>;

type Caller = Pick<Call, 'session' | 'agent' | 'root'> & { look: Pick<Look, 'time'> };

export type Event =
  | ({ type: 'start'; prompt?: string; isWakeUp: boolean } & Call)
  | ({ type: 'stop'; said: Omit<Said, 'rest'>; awaitsSubagent: boolean } & Call)
  | ({ type: 'end' } & Call)
  /** The session takes on edits that its agent made before there was a ledger. */
  | ({ type: 'adopt'; edits: Adopted[] } & Caller)
  | { type: 'claim'; edits: number[]; task: string; commit: string }
  | { type: 'outcome'; edits: number[]; outcome: Outcome }
  | { type: 'leave'; edits: number[]; branch: string }
  | { type: 'ask'; session: string; what: string }
  /** Taken before an agent is sent back, so that what changed during the check is not taken for its work. */
  | { type: 'look'; look: Look }
  | { type: 'answer'; session: string; answer: HookAnswer; time: number };

export type Next =
  /** Tell the agent what it can say, and which of its earlier changes have no verdict. */
  | { do: 'brief'; owed: string[]; advice?: string }
  /** Make the claims that the session owes, and then answer. */
  | { do: 'check' }
  | { do: 'answer' }
  | { do: 'reply'; reply: Reply };

const SILENCE: Next = { do: 'reply', reply: { unchecked: [] } };

/** Whose session it is by the hook's input. An agent that runs another's hooks gives both the same id. */
export const sessionKey = (agent: AgentName, id: string): string => `${PROTOCOLS[agent].alsoRuns ?? agent}:${id}`;

export function step(before: Ledger, event: Event): { ledger: Ledger; next: Next } {
  const ledger = structuredClone(before);
  return { ledger, next: apply(ledger, event) };
}

function apply(ledger: Ledger, event: Event): Next {
  const among = (ids: number[]): Edit[] => {
    const wanted = new Set(ids);
    return ledger.edits.filter(({ id }) => wanted.has(id));
  };
  switch (event.type) {
    case 'start':
      return start(ledger, event);
    case 'stop':
      return stop(ledger, event);
    case 'answer':
      return answer(ledger, event);
    case 'end':
      end(ledger, event);
      break;
    case 'adopt':
      enter(ledger, event);
      for (const edit of event.edits)
        ledger.edits.push({ ...edit, id: ledger.nextId++, root: event.root, by: [event.session] });
      break;
    case 'claim':
      for (const edit of among(event.edits)) Object.assign(edit, { task: event.task, claim: event.commit });
      break;
    case 'outcome':
      record(ledger, among(event.edits), event.outcome);
      break;
    case 'leave':
      leave(ledger, among(event.edits), event.branch);
      break;
    case 'ask':
      sessionOf(ledger, event.session).asked.push(event.what);
      break;
    case 'look':
      attribute(ledger, event.look);
  }
  return SILENCE;
}

function enter(ledger: Ledger, { session: key, agent, root, look: { time } }: Caller): Session {
  const lists = { roots: [root], prompts: [], branches: [], asked: [] };
  const session = (ledger.sessions[key] ??= {
    agent,
    phase: 'idle',
    startedAt: time,
    activeAt: time,
    fields: {},
    ...lists,
  });
  if (PROTOCOLS[agent].alsoRuns) session.agent = agent;
  return Object.assign(session, { activeAt: time, isGone: false });
}

/** Whether another installation of the hook has fired for this very start or stop. */
const isHeard = ({ round }: Session, moment: Moment, { hook }: Call): boolean =>
  round?.moment === moment && !round.hooks.includes(hook);

/** Only an agent's own hook speaks in a way that it is sure to heed, so that one says it again. */
function echo(ledger: Ledger, session: Session, call: Call, again: Next): Next {
  attribute(ledger, call.look, call.session);
  session.round?.hooks.push(call.hook);
  return session.round?.agent === call.agent ? SILENCE : again;
}

function start(ledger: Ledger, event: Event & { type: 'start' }): Next {
  const { session: key, agent, hook, firedAt, root, prompt, isWakeUp, look } = event;
  const activeAt = Math.max(ledger.sessions[key]?.activeAt ?? 0, look.conduct[key]?.grewAt ?? 0);
  const wasOver = isStale({ activeAt, isGone: look.gone.includes(key) }, look.time);
  const session = enter(ledger, event);
  const advice = session.round?.reply?.context;
  const brief = (): Next => {
    const owed = editsOf(ledger, key).filter(isOwed);
    return isWakeUp ? SILENCE : { do: 'brief', owed: [...new Set(owed.map(({ path }) => path))], advice };
  };
  // Codex runs the same command from two files at once.
  const firedMeanwhile = session.round?.moment === 'start' && firedAt < session.startedAt;
  if ((firedMeanwhile || isHeard(session, 'start', event)) && (isWakeUp || prompt === session.prompts.at(-1)))
    return echo(ledger, session, event, brief());

  // A work tree in which a session starts is that session's, whoever seemed to have made it.
  const places = look.places.map((place) => ({ ...place, isNew: place.isNew && place.root !== root }));
  const goesOn = isWakeUp ? isOpen(session) : session.phase === 'waiting' && !wasOver;
  if (goesOn || (!isOpen(session) && !isWakeUp)) attribute(ledger, { ...look, places }, key);
  else interrupt(ledger, key, { ...look, places });
  for (const other of Object.values(ledger.sessions))
    other.roots = other.roots.filter((each, index) => index === 0 || each !== root);

  const owed = editsOf(ledger, key).filter(isOwed);
  if (!goesOn && !isWakeUp) {
    if (owed.length === 0 && !isOpen(session)) Object.assign(session, { prompts: [], asked: [] });
    Object.assign(session, { startedAt: look.time, fields: {}, roots: owed.map((edit) => edit.root) });
    if (!owed.some(({ standing }) => standing === 'fresh')) session.branches = [];
  }
  if (prompt && !isWakeUp) addPrompts(session, [prompt]);
  session.roots = [...new Set([root, ...session.roots])];
  session.phase = 'working';
  session.round = { moment: 'start', agent, hooks: [hook] };
  forgetOld(ledger, look.time);
  return brief();
}

/** Ends a stretch that no stop has closed, in which the person may have taken over at any point. */
function interrupt(ledger: Ledger, key: string, look: Look): void {
  const session = sessionOf(ledger, key);
  const [hadStopped, firstNew] = [!isOpen(session), ledger.nextId];
  session.phase = 'working';
  attribute(ledger, look, key);
  const isUnclear = (edit: Edit): boolean =>
    Boolean(edit.isAssumed) || (hadStopped && edit.id >= firstNew && !look.conduct[key]?.logsCalls);
  giveUp(ledger, editsOf(ledger, key).filter(isUnclear), 'interrupted');
  // The person has gone on to something else.
  const left = look.places.filter(({ hasSwitched }) => hasSwitched).map(({ root }) => root);
  for (const edit of editsOf(ledger, key))
    if (edit.standing === 'fresh' && left.includes(edit.root)) edit.standing = 'paused';
  if (left.includes(session.roots[0] ?? '')) session.branches = [];
}

function end(ledger: Ledger, { session: key, look }: Call): void {
  const session = ledger.sessions[key];
  if (session && isOpen(session)) interrupt(ledger, key, look);
  else attribute(ledger, look);
  if (session) session.phase = 'idle';
}

function stop(ledger: Ledger, event: Event & { type: 'stop' }): Next {
  const { session: key, agent, hook, firedAt, sentAt = 0, root, look, said } = event;
  const session = enter(ledger, event);
  const { reply, repliedAt = 0 } = session.round ?? {};
  const isUnchanged = look.places.every((place) => place.root !== root || place.edits.length === 0);
  // An agent's own stamp may be in whole seconds, so that of a later stop can seem to come before the reply.
  const cameAt = Math.min(firedAt, isUnchanged && sentAt > session.startedAt ? sentAt : Infinity);
  const firedMeanwhile = cameAt < repliedAt && repliedAt <= look.time;
  if (reply && (firedMeanwhile || (isHeard(session, 'stop', event) && isUnchanged)))
    return echo(ledger, session, event, { do: 'reply', reply });
  const hasRelayed = PROTOCOLS[session.agent].relays && reply && !reply.block;
  if (hasRelayed && look.places.every(({ edits, brought }) => edits.length + brought.length === 0)) return SILENCE;

  session.roots = [...new Set([root, ...session.roots])];
  session.round = { moment: 'stop', agent, hooks: [hook] };
  // Where no start was heard, the turn is taken to have begun at the last look.
  const hadStarted = isOpen(session);
  session.phase = 'working';
  attribute(ledger, look, key);
  const assumed = editsOf(ledger, key).filter(({ isAssumed }) => isAssumed);
  if (!hadStarted && look.conduct[key]?.logsCalls) giveUp(ledger, assumed, 'interrupted');
  session.phase = event.awaitsSubagent ? 'waiting' : 'checking';
  const owed = editsOf(ledger, key).filter(isOwed);
  for (const edit of owed) Object.assign(edit, { isAssumed: false, isFaint: false });
  listen(session, owed, said);
  // A session that merges its own work has brought nothing that goes unchecked.
  const own = new Set(owed.map(({ path, to }) => `${to} ${path}`));
  const isOwn = ({ why, path, to }: Note): boolean => why === 'brought' && own.has(`${to} ${path}`);
  ledger.notes = ledger.notes.filter((each) => each.session !== key || !isOwn(each));

  if (event.awaitsSubagent) note(ledger, [key], 'subagent', owed);
  else if (said.notDone !== undefined) record(ledger, owed, 'paused');
  else if (!mustWait(ledger, key, look.time)) {
    inherit(ledger, key);
    if (editsOf(ledger, key).some(isOwed)) return { do: 'check' };
  }
  return { do: 'answer' };
}

/** "Done", or a line that the agent had not said yet, is a reason to claim files that it has not changed again. */
function listen(session: Session, owed: Edit[], { isDone, fields }: Omit<Said, 'rest'>): void {
  const { kind, wrong_tests: earlier = [] } = session.fields;
  const wrong = (fields.wrong_tests ?? []).filter(({ test }) => !earlier.some((named) => named.test === test));
  const saysMore = wrong.length > 0 || (fields.kind ?? kind) !== kind;
  if (fields.kind) session.fields.kind = fields.kind;
  if (wrong.length > 0) session.fields.wrong_tests = [...earlier, ...wrong];
  for (const edit of owed) if (saysMore || (isDone && edit.standing === 'paused')) edit.standing = 'fresh';
}

function answer(ledger: Ledger, { session: key, answer: given, time }: Event & { type: 'answer' }): Next {
  const session = sessionOf(ledger, key);
  const isBlocked = given.block !== undefined;
  if (session.phase === 'checking') session.phase = isBlocked ? 'working' : 'idle';
  session.activeAt = time;
  const reply = { ...given, unchecked: isBlocked ? [] : report(ledger, key, time) };
  if (session.round?.moment === 'stop') Object.assign(session.round, { reply, repliedAt: time });
  return { do: 'reply', reply };
}

// The rule: every change that an agent makes is checked once, charged to that agent, or reported as unchecked.
import type { Said } from '@countersign/client/claim-lines';
import { type HookAnswer, type Moment, PROTOCOLS } from '../hook-protocol';
import type { AgentName } from '../names';
import { attribute, type Look } from './attribute';
import {
  drop,
  type Edit,
  editsOf,
  fileOf,
  isAlongside,
  isAtWork,
  isOpen,
  isOwed,
  isStale,
  type Ledger,
  type Note,
  note,
  type Reply,
  type Session,
  sessionOf,
  type Unchecked,
} from './ledger';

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

/** What became of some edits. */
export type Outcome = 'settled' | 'held' | 'rejected' | 'paused' | 'lost';

export type Event =
  | ({ type: 'start'; prompt?: string; isWakeUp: boolean } & Call)
  | ({ type: 'stop'; said: Omit<Said, 'rest'>; awaitsSubagent: boolean } & Call)
  | ({ type: 'end' } & Call)
  | { type: 'claim'; edits: number[]; task: string; commit: string }
  | { type: 'outcome'; edits: number[]; outcome: Outcome }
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
const PROMPTS_KEPT = 10;
const DAY_MS = 24 * 60 * 60_000;

/** Whose session it is by the hook's input. An agent that runs another's hooks gives both the same id. */
export const sessionKey = (agent: AgentName, id: string): string => `${PROTOCOLS[agent].alsoRuns ?? agent}:${id}`;

export function step(before: Ledger, event: Event): { ledger: Ledger; next: Next } {
  const ledger = structuredClone(before);
  return { ledger, next: apply(ledger, event) ?? SILENCE };
}

function apply(ledger: Ledger, event: Event): Next | void {
  const among = (ids: number[]): Edit[] => {
    const wanted = new Set(ids);
    return ledger.edits.filter(({ id }) => wanted.has(id));
  };
  switch (event.type) {
    case 'start':
      return start(ledger, event);
    case 'stop':
      return stop(ledger, event);
    case 'end':
      return end(ledger, event);
    case 'claim':
      return among(event.edits).forEach((edit) => Object.assign(edit, { task: event.task, claim: event.commit }));
    case 'outcome':
      return record(ledger, among(event.edits), event.outcome);
    case 'ask':
      return void sessionOf(ledger, event.session).asked.push(event.what);
    case 'look':
      return attribute(ledger, event.look);
    case 'answer':
      return answer(ledger, event);
  }
}

function enter(ledger: Ledger, { session: key, agent, root, look: { time } }: Call): Session {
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
  session.activeAt = time;
  return session;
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
  const { session: key, agent, hook, root, prompt, isWakeUp, look } = event;
  const activeAt = Math.max(ledger.sessions[key]?.activeAt ?? 0, look.conduct[key]?.grewAt ?? 0);
  const session = enter(ledger, event);
  const advice = session.round?.reply?.context;
  const brief = (): Next => {
    const owed = editsOf(ledger, key).filter(isOwed);
    return isWakeUp ? SILENCE : { do: 'brief', owed: [...new Set(owed.map(({ path }) => path))], advice };
  };
  if (isHeard(session, 'start', event) && (isWakeUp || prompt === session.prompts.at(-1)))
    return echo(ledger, session, event, brief());

  // A work tree in which a session starts is that session's, whoever seemed to have made it.
  const places = look.places.map((place) => ({ ...place, isNew: place.isNew && place.root !== root }));
  const goesOn = isWakeUp ? isOpen(session) : session.phase === 'waiting' && !isStale({ activeAt }, look.time);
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

function addPrompts(session: Session, prompts: string[]): void {
  const all = [...session.prompts.filter((prompt) => !prompts.includes(prompt)), ...prompts];
  session.prompts = all.filter((_, index) => index === 0 || index > all.length - PROMPTS_KEPT);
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

/** The edits become part of the base, and each session that may have made them tells the person so. */
function giveUp(ledger: Ledger, edits: Edit[], why: Unchecked['why']): void {
  for (const edit of edits) note(ledger, edit.by, why, [edit]);
  drop(ledger, edits);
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
  const firedMeanwhile =
    Math.min(firedAt, sentAt > session.startedAt ? sentAt : Infinity) < repliedAt && repliedAt <= look.time;
  if (reply && (firedMeanwhile || (isHeard(session, 'stop', event) && isUnchanged)))
    return echo(ledger, session, event, { do: 'reply', reply });

  session.roots = [...new Set([root, ...session.roots])];
  session.round = { moment: 'stop', agent, hooks: [hook] };
  // Where no start was heard, the turn is taken to have begun at the last look.
  const hadStarted = isOpen(session);
  session.phase = 'working';
  attribute(ledger, look, key);
  if (!hadStarted && look.conduct[key]?.logsCalls)
    giveUp(
      ledger,
      editsOf(ledger, key).filter(({ isAssumed }) => isAssumed),
      'interrupted',
    );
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

/**
 * A change that may be another session's, which is still at work, can be neither left in nor left out of a claim
 * without risking a strike. So one agent's sessions pool their fresh edits for the last of them to claim.
 */
function mustWait(ledger: Ledger, key: string, time: number): boolean {
  const owed = editsOf(ledger, key).filter(isOwed);
  const isBusy = (other: string): boolean => other !== key && isAtWork(sessionOf(ledger, other), time);
  const sharers = [...new Set(owed.flatMap(({ by }) => by))].filter(isBusy);
  const shared = ledger.notes.filter(({ why }) => why === 'shared');
  const ours = new Set(shared.filter(({ session }) => session === key).map(fileOf));
  if (sharers.length === 0 && !shared.some((each) => ours.has(fileOf(each)) && isBusy(each.session))) return false;
  const fresh = owed.filter(({ standing }) => standing === 'fresh');
  for (const edit of fresh) edit.by = [...new Set([...edit.by, ...sharers])];
  note(ledger, [key], 'contested', fresh);
  return true;
}

/** A session takes on what it shared, and the work that an idle session of the same agent left in a file that it changed. */
function inherit(ledger: Ledger, key: string): void {
  const session = sessionOf(ledger, key);
  const alone = editsOf(ledger, key).filter(({ by, standing }) => by.length === 1 && standing === 'fresh');
  const files = new Set(alone.filter(({ isInherited }) => !isInherited).map(fileOf));
  const take = (edit: Edit, isInherited: boolean | undefined): void => {
    for (const other of edit.by) {
      const { prompts, branches } = sessionOf(ledger, other);
      const own = session.prompts;
      session.prompts = prompts;
      addPrompts(session, own);
      session.branches = [...new Set([...session.branches, ...branches])];
    }
    Object.assign(edit, { by: [key], isInherited });
  };
  for (const edit of editsOf(ledger, key)) if (edit.by.length > 1) take(edit, !files.has(fileOf(edit)));
  for (const [other, { agent, phase }] of Object.entries(ledger.sessions)) {
    const left = editsOf(ledger, other).filter(({ by }) => by.length === 1);
    const roots = new Set(left.filter((edit) => files.has(fileOf(edit))).map(({ root }) => root));
    if (agent === session.agent && phase === 'idle')
      for (const edit of left) if (roots.has(edit.root)) take(edit, edit.isInherited);
  }
}

function record(ledger: Ledger, edits: Edit[], outcome: Outcome): void {
  const stand = (some: Edit[], standing: Edit['standing']): void =>
    some.forEach((edit) => Object.assign(edit, { standing }));
  const split = (test: (edit: Edit) => unknown): [Edit[], Edit[]] => [
    edits.filter(test),
    edits.filter((edit) => !test(edit)),
  ];
  switch (outcome) {
    case 'settled':
      return drop(ledger, edits);
    case 'rejected':
      return stand(edits, 'rejected');
    case 'held': {
      // Only a session's latest hold is followed up, so that a stop asks the server about one task at most.
      drop(
        ledger,
        editsOf(ledger, edits[0]?.by[0] ?? '').filter((edit) => !isOwed(edit) && !edits.includes(edit)),
      );
      return stand(edits, 'held');
    }
    case 'paused': {
      const [shared, own] = split(({ by }) => by.length > 1);
      giveUp(ledger, shared, 'unfinished');
      for (const edit of own) note(ledger, edit.by, 'unfinished', [edit]);
      return stand(
        own.filter(({ standing }) => standing !== 'rejected'),
        'paused',
      );
    }
    case 'lost': {
      const [known, news] = split(({ isTold, standing }) => isTold ?? standing === 'rejected');
      giveUp(ledger, news, 'lost');
      return drop(ledger, known);
    }
  }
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

const isNews = ({ standing, isTold, isFaint }: Edit): boolean =>
  (standing === 'fresh' || standing === 'paused') && !isTold && !isFaint;

/** All that the person has yet to hear from this session, and from any that may never stop. */
function report(ledger: Ledger, key: string, time: number): Unchecked[] {
  const session = sessionOf(ledger, key);
  const speaksFor = (otherKey: string): boolean => {
    const other = sessionOf(ledger, otherKey);
    const isNear = other.roots.some((root) => session.roots.includes(root));
    return other.phase === 'idle' || isStale(other, time) || (isNear && !isAlongside(other, session, time));
  };
  const notes = ledger.notes.filter((each) => each.session === key || speaksFor(each.session));
  const told = new Set(notes);
  // A session that is still at work needs its note of a shared file, to know that it must wait.
  const isNeeded = ({ why, session: other }: Note): boolean =>
    why === 'shared' && other !== key && isAtWork(sessionOf(ledger, other), time);
  ledger.notes = ledger.notes.filter((each) => !told.has(each) || isNeeded(each));

  const orphans = ledger.edits.filter(isNews).filter(({ by }) => !by.includes(key) && by.every(speaksFor));
  for (const edit of [...orphans, ...editsOf(ledger, key)]) edit.isTold = true;
  const all: Unchecked[] = [...notes, ...orphans.map((edit) => ({ ...edit, why: 'other_session' as const }))];
  return [...new Map(all.map(({ why, root, path }) => [why + fileOf({ root, path }), { why, root, path }])).values()];
}

/** A session that has been silent for long is forgotten, once the person has heard of all that it left. */
function forgetOld(ledger: Ledger, time: number): void {
  for (const [key, session] of Object.entries(ledger.sessions)) {
    const edits = editsOf(ledger, key);
    const isDone = session.phase === 'idle' && edits.length === 0;
    const isHeardOut = !edits.some(isNews) && !ledger.notes.some((each) => each.session === key);
    if (!isHeardOut || time - session.activeAt < (isDone ? DAY_MS : 14 * DAY_MS)) continue;
    drop(ledger, edits);
    delete ledger.sessions[key];
  }
}

import {
  drop,
  type Edit,
  editsOf,
  fileOf,
  isAlongside,
  isAtWork,
  isStale,
  type Ledger,
  type Note,
  sessionOf,
  type Unchecked,
} from './ledger';

const DAY_MS = 24 * 60 * 60_000;

const isNews = ({ standing, isTold, isFaint }: Edit): boolean =>
  (standing === 'fresh' || standing === 'paused') && !isTold && !isFaint;

/** All that the person has yet to hear from this session, and from any that may never stop. */
export function report(ledger: Ledger, key: string, time: number): Unchecked[] {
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
export function forgetOld(ledger: Ledger, time: number): void {
  const kept = Object.entries(ledger.sessions).filter(([key, session]) => {
    const edits = editsOf(ledger, key);
    const isDone = session.phase === 'idle' && edits.length === 0;
    const isHeardOut = !edits.some(isNews) && !ledger.notes.some((each) => each.session === key);
    if (!isHeardOut || time - session.activeAt < (isDone ? DAY_MS : 14 * DAY_MS)) return true;
    drop(ledger, edits);
    return false;
  });
  ledger.sessions = Object.fromEntries(kept);
}

// What a stop does about edits that are not plainly one session's own.
import {
  addPrompts,
  type Edit,
  editsOf,
  fileOf,
  isAtWork,
  isOwed,
  type Ledger,
  note,
  type Session,
  sessionOf,
} from './ledger';

/** A guess, so it decides only who waits and who is sent back, and never whether a change is checked. */
function isOnlyAsked({ prompts }: Session): boolean {
  const prompt = prompts.at(-1) ?? '';
  return /[?？؟]\s*$/.test(prompt) && !/\b(?:(?:can|could|would|will) (?:you|we)|please)\b/i.test(prompt);
}

/** Whether a session is sent back for these edits. For some that may be another's it is only asked, and only once. */
export function sendsBack(session: Session, edits: Edit[]): 'yes' | 'if they are its own' | 'no' {
  const shared = edits.filter(({ isInherited }) => isInherited);
  if (shared.length === 0) return 'yes';
  return isOnlyAsked(session) || shared.some(({ standing }) => standing === 'rejected') ? 'no' : 'if they are its own';
}

/**
 * A change that may be another session's, which is still at work, can be neither left in nor left out of a claim
 * without risking a strike. So one agent's sessions pool their fresh edits for the last of them to claim.
 */
export function mustWait(ledger: Ledger, key: string, time: number): boolean {
  const owed = editsOf(ledger, key).filter(isOwed);
  const isBusy = (other: string): boolean => other !== key && isAtWork(sessionOf(ledger, other), time);
  const isRival = (other: string): boolean =>
    isBusy(other) && (!isOnlyAsked(sessionOf(ledger, other)) || isOnlyAsked(sessionOf(ledger, key)));
  const sharers = [...new Set(owed.flatMap(({ by }) => by))].filter(isRival);
  const shared = ledger.notes.filter(({ why }) => why === 'shared');
  const ours = new Set(shared.filter(({ session }) => session === key).map(fileOf));
  if (sharers.length === 0 && !shared.some((each) => ours.has(fileOf(each)) && isBusy(each.session))) return false;
  const fresh = owed.filter(({ standing }) => standing === 'fresh');
  for (const edit of fresh) edit.by = [...new Set([...edit.by, ...sharers])];
  note(ledger, [key], 'contested', owed);
  return true;
}

/** A session takes on what it shared, and the work that idle sessions of the same agent left in a file that it changed. */
export function inherit(ledger: Ledger, key: string): void {
  const session = sessionOf(ledger, key);
  const alone = editsOf(ledger, key).filter(({ by, standing }) => by.length === 1 && standing === 'fresh');
  const files = new Set(alone.filter(({ isInherited }) => !isInherited).map(fileOf));
  const take = (edit: Edit, isInherited: boolean | undefined): void => {
    for (const other of edit.by) {
      const { prompts, branches } = sessionOf(ledger, other);
      const own = session.prompts;
      if (!isInherited || !isOnlyAsked(sessionOf(ledger, other))) session.prompts = prompts;
      addPrompts(session, own);
      session.branches = [...new Set([...session.branches, ...branches])];
    }
    Object.assign(edit, { by: [key], isInherited });
  };
  for (const edit of editsOf(ledger, key))
    if (edit.by.length > 1 || edit.isInherited) take(edit, !files.has(fileOf(edit)));
  const isIdle = (other: string): boolean => {
    const { agent, phase } = sessionOf(ledger, other);
    return agent === session.agent && phase === 'idle';
  };
  const left = ledger.edits.filter(({ by, leftOn }) => by.every(isIdle) && !leftOn);
  const placesOf = ({ by, root }: Edit): string[] => by.map((other) => `${other}\0${root}`);
  const carriedOn = new Set(left.filter((edit) => files.has(fileOf(edit))).flatMap(placesOf));
  for (const edit of left.filter((each) => placesOf(each).some((place) => carriedOn.has(place))))
    take(edit, edit.by.length > 1 ? !files.has(fileOf(edit)) : edit.isInherited);
}

import { drop, type Edit, editsOf, giveUp, isOwed, type Ledger, note, sessionOf } from './ledger';

/** What became of some edits. */
export type Outcome = 'settled' | 'held' | 'rejected' | 'paused' | 'lost';

const stand = (edits: Edit[], standing: Edit['standing']): void =>
  edits.forEach((edit) => Object.assign(edit, { standing }));

/** Puts work aside with its task, so that neither a later "Done" nor its prompts get mixed up with other work. */
export function leave(ledger: Ledger, edits: Edit[], branch: string): void {
  for (const edit of edits) Object.assign(edit, { leftOn: branch, isTold: true });
  stand(
    edits.filter(({ standing }) => standing === 'fresh'),
    'paused',
  );
  for (const key of new Set(edits.flatMap(({ by }) => by))) {
    const session = sessionOf(ledger, key);
    if (!editsOf(ledger, key).some((edit) => isOwed(edit) && edit.task)) session.prompts = session.prompts.slice(-1);
  }
}

export function record(ledger: Ledger, edits: Edit[], outcome: Outcome): void {
  switch (outcome) {
    case 'settled':
      return drop(ledger, edits);
    case 'rejected':
      return stand(edits, 'rejected');
    case 'held': {
      // Only a session's latest hold is followed up, so that holds do not pile up for each stop to ask about.
      const earlier = editsOf(ledger, edits[0]?.by[0] ?? '').filter(
        (edit) => edit.standing === 'held' && !edits.includes(edit),
      );
      drop(ledger, earlier);
      return stand(edits, 'held');
    }
    case 'paused': {
      for (const edit of edits) note(ledger, edit.by, 'unfinished', [edit]);
      // Another session must not claim what this one may have left half way.
      const shared = edits.filter(({ by }) => by.length > 1);
      drop(ledger, shared);
      const unjudged = edits.filter(({ standing }) => standing !== 'rejected');
      return stand(unjudged, 'paused');
    }
    case 'lost': {
      const news = edits.filter(({ isTold, standing }) => !isTold && standing !== 'rejected');
      giveUp(ledger, news, 'lost');
      return drop(ledger, edits);
    }
  }
}

import type { Inbox } from '@countersign/contracts/inbox';
import { useEffect, useState } from 'preact/hooks';
import { call } from '../api';
import { type Card, cardsOf } from './cards-of';

const asks = (inbox: Inbox, { question }: Card): boolean => cardsOf(inbox).some((card) => card.question === question);

/**
 * The cards whose question is no longer open. One that is missing from a full page may only have slipped to the next,
 * so the server is asked about it.
 */
export function useMovedOn(cards: Card[], latest: Inbox): Card[] {
  const [settled, setSettled] = useState<ReadonlySet<string>>(new Set());
  const open = new Set(cardsOf(latest).map(({ question }) => question));
  const missing = cards.filter(({ question }) => !open.has(question));
  useEffect(() => {
    for (const card of latest.more ? missing.filter(({ question }) => !settled.has(question)) : []) {
      call('get_inbox', 'notice' in card ? { notice_id: card.notice.id } : { task_id: card.waiting.task.id }).then(
        (own) => asks(own, card) || setSettled((old) => new Set(old).add(card.question)),
        // The next refresh asks again, and a stale decision is refused meanwhile.
        () => {},
      );
    }
  }, [latest]);
  return missing.filter(({ question }) => !latest.more || settled.has(question));
}

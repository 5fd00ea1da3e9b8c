import type { Inbox } from '@countersign/contracts/inbox';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TopFirst } from '../parts/top-first';
import { cardsOf } from './cards-of';
import { ClaimCard } from './claim-card';
import { NoticeCard } from './notice-card';
import { useMovedOn } from './use-moved-on';

interface Props {
  latest: Inbox;
  /** Why `latest` could not be refreshed. */
  error?: Error;
  brief?: boolean;
  /** What follows the cards that are shown. */
  after?: (shown: Inbox) => ComponentChildren;
}

/**
 * Cards stay where and as they were first shown, so that a click lands on the one that was read. A later answer only
 * switches off those that have moved on, and offers the new ones with a button that floats above the page.
 */
export function Cards({ latest, error, brief, after }: Props): VNode {
  const [{ shown, edition }, setShown] = useState({ shown: latest, edition: 0 });
  const showLatest = (): void => setShown({ shown: latest, edition: edition + 1 });
  const [cards, current] = [cardsOf(shown), cardsOf(latest)];
  const [asked, open] = [new Set(cards.map((card) => card.question)), new Set(current.map((card) => card.question))];
  const added = [...open].filter((question) => !asked.has(question)).length;
  const gone = useMovedOn(cards, latest);

  return (
    <TopFirst>
      {cards.map((card, index) => {
        const props = { movedOn: gone.includes(card), brief };
        const key = `${edition} ${index}`;
        return 'notice' in card ? (
          <NoticeCard key={key} notice={card.notice} {...props} />
        ) : (
          <ClaimCard key={key} waiting={card.waiting} {...props} />
        );
      })}
      {after?.(shown)}
      <div class="floating" aria-live="polite">
        {error && <p class="callout bad">{error.message}</p>}
        {(added > 0 || gone.length > 0) && (
          <button class={added > 0 ? 'primary' : ''} onClick={showLatest}>
            {added === 0 ? 'Clear what is settled' : brief ? 'Show what waits for you' : `Show ${added} new`}
          </button>
        )}
      </div>
    </TopFirst>
  );
}

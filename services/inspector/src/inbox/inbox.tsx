import type { Inbox as Page } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useQuery } from '../hooks';
import { Empty, Loaded } from '../parts/panel';
import { changeParams, href } from '../route';
import { Cards } from './cards';
import { cardsOf } from './cards-of';

function Pages({ page, params }: { page: Page; params: URLSearchParams }): VNode | null {
  if (!page.next_cursor && !params.has('cursor')) return null;
  return (
    <div class="row more">
      {params.has('cursor') && <a href={href('/inbox', { cursor: undefined }, params)}>First page</a>}
      {page.next_cursor && <a href={href('/inbox', { cursor: page.next_cursor }, params)}>Next page</a>}
    </div>
  );
}

function List({ params }: { params: URLSearchParams }): VNode {
  const [notice_id, cursor] = [params.get('notice') ?? undefined, params.get('cursor') ?? undefined];
  const query = useQuery('get_inbox', { notice_id, cursor, all: params.has('all') }, { refreshSeconds: 5 });
  // An empty inbox has nothing to keep in place, so its first cards show unasked.
  const hadCards = useRef(false);
  hadCards.current ||= query.data !== undefined && cardsOf(query.data).length > 0;
  return (
    <Loaded query={hadCards.current ? { ...query, error: undefined } : query}>
      {(latest) => (
        <div class="stack">
          {hadCards.current ? (
            <Cards latest={latest} error={query.error} after={(page) => <Pages page={page} params={params} />} />
          ) : (
            <div class="panel">
              <Empty title={cursor ? 'Nothing more waits for you' : 'Nothing waits for you'}>
                Escalations, approvals and reviews that you can act on appear here.
              </Empty>
              <Pages page={latest} params={params} />
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

export function Inbox({ params }: { params: URLSearchParams }): VNode {
  const [isOneNotice, all] = [params.has('notice'), params.has('all')];
  return (
    <div class="stack narrow">
      <div class="spread">
        <h1>{isOneNotice ? 'Notice' : 'Inbox'}</h1>
        {isOneNotice ? (
          <a href="#/inbox">See your whole inbox</a>
        ) : (
          <button aria-pressed={all} onClick={() => changeParams({ all: all ? undefined : '1', cursor: undefined })}>
            Also notices sent to others
          </button>
        )}
      </div>
      <List key={String(params)} params={params} />
    </div>
  );
}

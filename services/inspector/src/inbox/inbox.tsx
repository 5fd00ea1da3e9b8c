import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { refreshAll, useQuery } from '../hooks';
import { Empty, Loaded } from '../parts/panel';
import { changeParams } from '../route';
import { ClaimCard } from './claim-card';
import { NoticeCard } from './notice-card';

export function Inbox({ params }: { params: URLSearchParams }): VNode {
  const [notice_id, all] = [params.get('notice') ?? undefined, params.has('all')];
  const inbox = useQuery('get_inbox', { notice_id, all }, { refreshSeconds: 5 });
  const [outcome, setOutcome] = useState<string>();

  function onDone(message: string): void {
    setOutcome(message);
    refreshAll();
  }

  return (
    <div class="stack narrow">
      <div class="spread">
        <h1>{notice_id ? 'Notice' : 'Inbox'}</h1>
        {notice_id ? (
          <a href="#/inbox">See your whole inbox</a>
        ) : (
          <button aria-pressed={all} onClick={() => changeParams({ all: all ? undefined : '1' })}>
            Also notices sent to others
          </button>
        )}
      </div>
      {outcome && (
        <p class="callout good tail" role="status">
          {outcome}
        </p>
      )}
      <Loaded query={inbox}>
        {({ notices, approvals, reviews, more }) => (
          <div class="stack">
            {notices.map((notice) => (
              <NoticeCard key={notice.id} notice={notice} onDone={onDone} />
            ))}
            {approvals.map((each) => (
              <ClaimCard
                key={`approval ${each.task.id} ${each.claim}`}
                kind="approval"
                waiting={each}
                onDone={onDone}
              />
            ))}
            {reviews.map((each) => (
              <ClaimCard key={`review ${each.task.id} ${each.claim}`} kind="review" waiting={each} onDone={onDone} />
            ))}
            {more && <p class="empty">More are waiting, and appear as you deal with these.</p>}
            {notices.length + approvals.length + reviews.length === 0 && (
              <div class="panel">
                <Empty title="Nothing waits for you">
                  Escalations, approvals and reviews that you can act on appear here.
                </Empty>
              </div>
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

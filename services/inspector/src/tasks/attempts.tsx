import { describeProgress } from '@countersign/client/describe-progress';
import type { Claim } from '@countersign/contracts/claim';
import { describeShownBy } from '@countersign/contracts/describe-shown';
import type { Task } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Change } from '../change/change';
import { duration, withLocalTime } from '../format';
import { useQuery } from '../hooks';
import { Empty, Panel } from '../parts/panel';
import { Ago, Badge, Commit, Words } from '../parts/text';
import { toneOf } from '../tones';
import { Artifact } from './artifact';
import { CounterTests } from './counter-tests';
import { ClaimedCriteriaList, Disclosures, Findings, Result, WrongTestList } from './result';

function Said({ who, text }: { who: string; text?: string }): VNode {
  return (
    <blockquote>
      <h4>{who}</h4>
      <Words text={text} />
    </blockquote>
  );
}

/** What was found and said about a claim. */
function Judgement({ task_id, claim }: { task_id: string; claim: Claim }): VNode {
  const { claimant, result, verdict, approval, dispute } = claim;
  const shown = describeShownBy(claim);
  const worded = claim.found ? withLocalTime : String;
  return (
    <>
      {shown && <Said who="What this verdict shows" text={shown} />}
      <CounterTests tests={result?.counter_tests} />
      {result && <Result task_id={task_id} result={result} />}
      {(verdict?.criteria ?? result?.review?.criteria)?.map(({ criterion, status, notes }) => (
        <div class="row">
          <Badge of={status} /> <Words text={notes ? `${criterion}: ${notes}` : criterion} />
        </div>
      ))}
      {/* The notes on a failed run only repeat its result. */}
      {verdict?.notes && result?.outcome !== 'failed' && (
        <Said who={`Verdict of ${verdict.by}`} text={worded(verdict.notes)} />
      )}
      {approval && <Said who={`${approval.decision} by ${approval.by}`} text={approval.notes} />}
      {dispute && <Said who={`${dispute.by} found this rejection wrong`} text={dispute.notes} />}
      <Said who={claim.found ? 'Filed by the reconciler' : `What ${claimant} claimed`} text={worded(claim.summary)} />
      <ClaimedCriteriaList criteria={claim.criteria} />
      <WrongTestList tests={claim.wrong_tests} />
      <Findings findings={claim.findings ?? []} />
      {claim.evidence?.map(({ kind, digest }) => (
        <Artifact label={`Attached ${kind}`} task_id={task_id} digest={digest} />
      ))}
    </>
  );
}

function EarlierChange({ task, claim }: { task: Task; claim: Claim }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="earlier-change" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The change of attempt {claim.number}</summary>
      <div class="stack">{open && <Change task={task} claim={claim} />}</div>
    </details>
  );
}

function Attempt({ task, claim }: { task: Task; claim: Claim }): VNode {
  const { id: task_id, progress } = task;
  const { number, status, claimant, submitted_at, commit, result, verdict, inconclusive, deferred } = claim;
  const isLatest = number === task.claims.length;
  const took = verdict && duration((Date.parse(verdict.time) - Date.parse(submitted_at)) / 1000);
  return (
    <li class={toneOf(status)}>
      <div class="row">
        <h3>Attempt {number}</h3>
        <Badge of={status} />
        <span class="muted">
          by {claimant}, <Ago time={submitted_at} />
          {verdict && ` · judged by ${verdict.by} in ${took}`}
        </span>
        {commit && <Commit id={commit} />}
      </div>
      {progress && status === 'open' && (
        <p class="muted">
          <Words text={`The verifier has been ${describeProgress(progress)}.`} />
        </p>
      )}
      {inconclusive && (
        <p class="callout warn">
          Could not check, which costs no strike: <Words text={inconclusive.reason} />
        </p>
      )}
      {deferred && (
        <p class="callout warn">
          {deferred.branch} is red at <Commit id={deferred.commit} />, which costs no strike.{' '}
          {status === 'open' && 'The claim is judged again once that is mended. '}
          <Words text={deferred.detail} />
        </p>
      )}
      {status === 'void' && result?.blocked && (
        <span class="muted">What it builds on does not fit together. That cost no strike.</span>
      )}
      {claim.replaced && <span class="muted">It was held, and its maker claimed again. That cost no strike.</span>}
      {status === 'void' && result?.conflict && <span class="muted">The branch had moved. That cost no strike.</span>}
      {/* The page shows those of the claim that waits, or was approved, above its attempts. */}
      {!(isLatest && task.disclosures.length > 0) && <Disclosures disclosures={result?.disclosures ?? []} />}
      {!task.repository ? (
        <Judgement task_id={task_id} claim={claim} />
      ) : isLatest ? (
        <Change task={task} claim={claim}>
          <Judgement task_id={task_id} claim={claim} />
        </Change>
      ) : (
        <>
          <Judgement task_id={task_id} claim={claim} />
          <EarlierChange task={task} claim={claim} />
        </>
      )}
    </li>
  );
}

/** Claims, and the refusals between them, which only the log holds. */
export function Attempts({ task }: { task: Task }): VNode {
  const { id, claims, history } = task;
  const refused = useQuery(
    'search_events',
    { task_id: [id], type: ['claim.refused'] },
    { key: `${history.at(-1)?.position}` },
  );
  const entries = [
    ...claims.map((claim) => ({
      time: claim.submitted_at,
      node: <Attempt key={claim.number} task={task} claim={claim} />,
    })),
    ...(refused.data?.events ?? []).map((event) => ({
      time: event.time,
      node: event.type === 'claim.refused' && (
        <li key={event.id} class="warn">
          <div class="row">
            <h3>Refused at the gate</h3>
            <span class="muted">
              by {event.actor}, <Ago time={event.time} /> · no strike
            </span>
          </div>
          <Findings findings={event.data.findings} />
        </li>
      ),
    })),
  ].sort((a, b) => a.time.localeCompare(b.time));
  return (
    <Panel title="Attempts" aside={entries.length > 1 && 'newest first'}>
      {entries.length === 0 ? (
        <Empty title="Nobody has claimed this task yet">Each claim appears here with what its verifier found.</Empty>
      ) : (
        <ol class="timeline">{entries.reverse().map(({ node }) => node)}</ol>
      )}
    </Panel>
  );
}

import type { RecordedResult, RecordedStep } from '@countersign/contracts/claim';
import { describeClaimed } from '@countersign/contracts/criteria';
import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Finding } from '@countersign/contracts/finding';
import type { ClaimedCriteria, WrongTests } from '@countersign/contracts/kind';
import type { VNode } from 'preact';
import { counted, duration } from '../format';
import { Badge, Code, Words } from '../parts/text';
import { Artifact } from './artifact';

export function Findings({ findings }: { findings: Finding[] }): VNode {
  const shown = findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
  return (
    <>
      {shown.map(({ code, path, line, message, remedy, blocking, waived }) => (
        <div class={`check ${blocking ? 'bad' : 'warn'}`}>
          <div class="row">
            <Badge of={code} tone={blocking ? 'bad' : 'warn'} />
            <code>
              <Words text={line > 0 ? `${path}:${line}` : path} />
            </code>
            {!blocking && <span class="muted">{waived ? 'waived' : 'does not block'}</span>}
          </div>
          <Words text={message} />
          <span class="muted">{remedy}</span>
        </div>
      ))}
    </>
  );
}

export function Disclosures({ disclosures }: { disclosures: Disclosure[] }): VNode {
  return (
    <>
      {disclosures.map(({ code, detail }) => (
        <div class="row">
          <Badge of={code} tone="warn" /> <Words text={detail} />
        </div>
      ))}
    </>
  );
}

export function WrongTestList({ tests = [] }: { tests?: WrongTests }): VNode {
  return (
    <>
      {tests.map(({ test, reason }) => (
        <blockquote>
          <h4>A test that the claimant says was wrong</h4>
          <Words text={`${test}: ${reason}`} />
        </blockquote>
      ))}
    </>
  );
}

export function ClaimedCriteriaList({ criteria = [] }: { criteria?: ClaimedCriteria }): VNode | null {
  if (criteria.length === 0) return null;
  return (
    <blockquote>
      <h4>What the claimant says of the criteria</h4>
      {criteria.map((each) => (
        <div>
          <Words text={describeClaimed(each)} />
        </div>
      ))}
    </blockquote>
  );
}

function Step({ task_id, step }: { task_id: string; step: RecordedStep }): VNode {
  const { name, status, soft, hidden, expected, actual, duration_ms, tests, notes = [], log_digest } = step;
  const remarks = [
    soft && 'soft',
    hidden && 'hidden',
    tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
    duration_ms !== undefined && duration(duration_ms / 1000),
  ];
  const comparison = (expected ?? actual) !== undefined && (
    <div class="comparison">
      {Object.entries({ Expected: expected, Actual: actual }).map(([label, text]) => (
        <div>
          <h4>{label}</h4>
          <Code text={text ?? '–'} />
        </div>
      ))}
    </div>
  );
  return (
    <div class={`check ${status === 'failed' ? 'bad' : ''}`}>
      <div class="row">
        <Badge of={status} />
        <b>
          <Words text={name} />
        </b>
        <span class="muted">{remarks.filter(Boolean).join(' · ')}</span>
      </div>
      {status === 'failed' && comparison}
      {tests?.failures.map(({ id, message }) => (
        <Code text={`✗ ${id}\n${message}`} />
      ))}
      {notes.map((note) => (
        <span class="muted">
          <Words text={note} />
        </span>
      ))}
      {log_digest && <Artifact label="Log" task_id={task_id} digest={log_digest} />}
    </div>
  );
}

/** What the verifier found, with what failed first. */
export function Result({ task_id, result }: { task_id: string; result: RecordedResult }): VNode {
  const { reason, steps, findings, changed_files = [], diff_digest, report_digest } = result;
  const stepsThat = (failed: boolean): VNode[] =>
    steps
      .filter(({ status }) => (status === 'failed') === failed)
      .map((step) => <Step task_id={task_id} step={step} />);
  return (
    <>
      {reason && (
        <p class="callout bad">
          <Words text={reason} />
        </p>
      )}
      {stepsThat(true)}
      <Findings findings={findings} />
      {stepsThat(false)}
      {!diff_digest && changed_files.length > 0 && (
        <details>
          <summary>{counted(changed_files.length, 'changed file')}</summary>
          <Code text={changed_files.join('\n')} />
        </details>
      )}
      {report_digest && <Artifact label="The whole report" task_id={task_id} digest={report_digest} />}
    </>
  );
}

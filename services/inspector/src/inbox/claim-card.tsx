import type { DisclosureCode } from '@countersign/contracts/disclosure';
import type { WaitingClaim } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { call } from '../api';
import { Badge, Code, Commit, Words } from '../parts/text';
import { Criteria } from '../tasks/contract';
import { ClaimedCriteriaList, WrongTestList } from '../tasks/result';
import { toneOf } from '../tones';
import { type Action, ActionForm, textIn } from './action-form';
import { CardHeading } from './card-heading';

type Kind = 'approval' | 'review';

/** Each call names the claim in view, so that it can never land on a newer one. */
function actionsOf(kind: Kind, { task: { id: task_id }, claim, disclosures, actions }: WaitingClaim): Action[] {
  const about = (form: FormData): { task_id: string; claim: number; notes?: string } => ({
    task_id,
    claim,
    notes: textIn(form, 'notes'),
  });
  const ticked = (form: FormData): DisclosureCode[] => form.getAll('acknowledge') as DisclosureCode[];
  const known: Record<string, Action> = {
    verify: {
      label: 'Verify',
      style: 'primary',
      run: (form) => call('verify', { ...about(form), verdict: 'verified' }),
      done: `You passed claim ${claim} of ${task_id}.`,
    },
    approve: {
      label: 'Approve',
      style: 'primary',
      lacks: (form) => ticked(form).length < disclosures.length && 'To approve, acknowledge each disclosure.',
      run: (form) => call('approve', { ...about(form), decision: 'approved', acknowledge: ticked(form) }),
      done: `${task_id} is approved and verified.`,
    },
    reject: {
      label: 'Reject',
      style: 'danger',
      lacks: (form) => !textIn(form, 'notes') && 'A rejection must name the gap. Write it in the notes.',
      run: (form) =>
        kind === 'review'
          ? call('verify', { ...about(form), verdict: 'rejected' })
          : call('approve', { ...about(form), decision: 'rejected' }),
      done: `You rejected claim ${claim} of ${task_id}.`,
    },
  };
  return actions.flatMap((name) => known[name] ?? []);
}

interface Props {
  kind: Kind;
  waiting: WaitingClaim;
  onDone: (message: string) => void;
}

export function ClaimCard({ kind, waiting, onDone }: Props): VNode {
  const { task, claimant, commit, summary, acceptance_criteria, output, disclosures } = waiting;
  return (
    <article class={`panel card stack ${toneOf(kind)}`}>
      <CardHeading kind={kind} task={task} time={task.status_since} />
      <Criteria criteria={acceptance_criteria} />
      {output && <Code text={output} />}
      <blockquote>
        <h4>
          What {claimant} claims, unchecked {commit && <Commit id={commit} />}
        </h4>
        <Words text={summary} />
      </blockquote>
      <ClaimedCriteriaList criteria={waiting.criteria} />
      <WrongTestList tests={waiting.wrong_tests} />
      <ActionForm actions={actionsOf(kind, waiting)} onDone={onDone}>
        {disclosures.map(({ code, detail }) => (
          <label class="tick">
            <input type="checkbox" name="acknowledge" value={code} />
            <span>
              <Badge of={code} tone="warn" /> <Words text={detail} />
            </span>
          </label>
        ))}
        <label>
          Notes
          <textarea name="notes" rows={2} placeholder="What you checked, or what is missing" />
        </label>
      </ActionForm>
    </article>
  );
}

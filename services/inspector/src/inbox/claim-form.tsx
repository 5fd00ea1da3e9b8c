import { waysToStand } from '@countersign/client/ways-to-stand';
import type { DisclosureCode } from '@countersign/contracts/disclosure';
import type { WaitingClaim } from '@countersign/contracts/inbox';
import type { Allowances } from '@countersign/contracts/repository';
import type { VNode } from 'preact';
import { call } from '../api';
import { spaced } from '../format';
import { Badge, Words } from '../parts/text';
import { type Action, ActionForm, Notes, textIn } from './action-form';

/** Each call names the claim and the run in view, so that it can never land on a later one. */
function actionsOf({ task: { id: task_id }, claim, run, disclosures, actions }: WaitingClaim): Action[] {
  const about = (form: FormData): { task_id: string; claim: number; run: number; notes?: string } => ({
    task_id,
    claim,
    run,
    notes: textIn(form, 'notes'),
  });
  const ticked = (form: FormData): DisclosureCode[] => form.getAll('acknowledge') as DisclosureCode[];
  const known: Record<string, Action> = {
    verify: {
      label: 'Verify',
      style: 'primary',
      async run(form) {
        const { status } = await call('verify', { ...about(form), verdict: 'verified' });
        return `You passed claim ${claim} of ${task_id}.${status === 'verified' ? '' : ' It now awaits approval.'}`;
      },
    },
    approve: {
      label: 'Approve',
      style: 'primary',
      lacks: (form) => ticked(form).length < disclosures.length && 'To approve, acknowledge each disclosure.',
      async run(form) {
        const stand = waysToStand(disclosures).find(({ when }) => when === form.get('stand'))?.stand;
        await call('approve', { ...about(form), decision: 'approved', acknowledge: ticked(form), stand });
        return `${task_id} is approved and verified.${stand ? ' That stands for later claims too.' : ''}`;
      },
    },
    reject: {
      label: 'Reject',
      style: 'danger',
      lacks: (form) => !textIn(form, 'notes') && 'A rejection must name the gap. Write it in the notes.',
      async run(form) {
        if (actions.includes('verify')) await call('verify', { ...about(form), verdict: 'rejected' });
        else await call('approve', { ...about(form), decision: 'rejected' });
        return `You rejected claim ${claim} of ${task_id}.`;
      },
    },
  };
  return actions.flatMap((name) => known[name] ?? []);
}

const allowed = ({ known_failures = [], accept = [], source = [] }: Allowances): string[] => [
  ...known_failures.map((test) => `may go on failing: ${test}`),
  ...accept.map(({ code, paths }) => `${spaced(code)}: ${paths.join(', ')}`),
  ...source,
];

function StandChoice({ disclosures }: WaitingClaim): VNode | null {
  const ways = waysToStand(disclosures);
  if (ways.length === 0) return null;
  return (
    <fieldset class="stack tight">
      <legend>The approval counts</legend>
      <label class="tick">
        <input type="radio" name="stand" value="" defaultChecked /> For this claim only
      </label>
      {ways.map(({ when, stand }) => (
        <label class="tick">
          <input type="radio" name="stand" value={when} />
          <span>
            Make this stand, {when}
            {allowed(stand).map((line) => (
              <code>
                <Words text={line} />
              </code>
            ))}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

interface Props {
  waiting: WaitingClaim;
  movedOn: boolean;
  /** Further buttons, as a notice has. */
  also?: Action[];
}

export function ClaimForm({ waiting, movedOn, also = [] }: Props): VNode {
  return (
    <ActionForm actions={[...actionsOf(waiting), ...also]} movedOn={movedOn}>
      {waiting.disclosures.map(({ code, detail }) => (
        <label class="tick">
          <input type="checkbox" name="acknowledge" value={code} />
          <span>
            <Badge of={code} tone="warn" /> <Words text={detail} />
          </span>
        </label>
      ))}
      {waiting.may_stand && <StandChoice {...waiting} />}
      <Notes label="Notes" placeholder="What you checked, or what is missing" draft={`notes ${waiting.task.id}`} />
    </ActionForm>
  );
}

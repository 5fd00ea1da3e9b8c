import type { Claim } from '@countersign/contracts/claim';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Task } from '@countersign/contracts/task';
import { maker, withItem } from './evolve-makers';

/** What an event about a claim or its runs changes in the task. */
export function claimChanges(task: Task, event: DomainEvent): Partial<Task> {
  const { actor, time } = event;
  switch (event.type) {
    case 'claim.submitted': {
      const claim = opened(event);
      return {
        status: 'claimed',
        assignee: task.assignee ?? claim.claimant,
        ...maker(task, claim.claimant, claim.team),
        claims: [...task.claims.map(replaced), claim],
        disclosures: [],
        refusals: undefined,
        ...(claim.found ? { evidence_seen: withItem(task.evidence_seen, claim.found) } : { blocker: undefined }),
      };
    }
    case 'combination.submitted':
      return { status: 'claimed', claims: [opened(event)] };
    case 'combination.rejected': {
      const { claim, ...verdict } = event.data;
      return {
        status: 'rejected',
        ...onClaim(task, claim, { status: 'rejected', verdict: { verdict: 'rejected', ...verdict, time } }),
      };
    }
    case 'claim.refused':
      return { refusals: (task.refusals ?? 0) + 1 };
    case 'run.started': {
      const { claim, run, cause } = event.data;
      const retries =
        cause === 'amended' || cause === 'branch' ? undefined : (task.claims[claim - 1]?.retries ?? 0) + 1;
      const cleared = { result: undefined, verdict: undefined, inconclusive: undefined, deferred: undefined };
      return {
        status: 'claimed',
        disclosures: [],
        ...onClaim(task, claim, { status: 'open', run, run_started_at: time, retries, ...cleared }),
      };
    }
    case 'run.finished':
      return onClaim(task, event.data.claim, { result: event.data.result });
    case 'run.deferred': {
      const { claim, run, ...deferral } = event.data;
      return onClaim(task, claim, { deferred: { ...deferral, position: event.position } });
    }
    case 'run.inconclusive':
      return onClaim(task, event.data.claim, {
        inconclusive_runs: (task.claims[event.data.claim - 1]?.inconclusive_runs ?? 0) + 1,
        inconclusive: { reason: event.data.reason, retry_at: event.data.retry_at },
      });
    case 'combination.verified':
    case 'claim.verified':
    case 'claim.held': {
      const { claim, disclosures, ...verdict } = withoutWork(event.data);
      const status = event.type === 'claim.held' ? 'awaiting_approval' : 'verified';
      return {
        status,
        disclosures,
        blocker: undefined,
        ...onClaim(task, claim, { status, verdict: { verdict: 'verified', ...verdict, time } }),
      };
    }
    case 'claim.rejected': {
      const { claim, strike, ...verdict } = withoutWork(event.data);
      return {
        ...setBack(task, strike),
        ...onClaim(task, claim, { status: 'rejected', verdict: { verdict: 'rejected', ...verdict, time } }),
      };
    }
    case 'claim.conflicted':
    case 'claim.withdrawn':
      return { status: 'in_progress', ...voidClaim(task) };
    case 'claim.approved': {
      const { claim, ...approval } = withoutWork(event.data);
      return {
        status: 'verified',
        ...onClaim(task, claim, {
          status: 'verified',
          approval: { decision: 'approved', by: actor, time, ...approval },
        }),
      };
    }
    case 'claim.declined': {
      const { claim, strike, notes } = event.data;
      const approval = { decision: 'rejected' as const, by: actor, time, notes, acknowledged: [] };
      return { ...setBack(task, strike), ...onClaim(task, claim, { status: 'rejected', approval }) };
    }
    case 'claim.disputed':
      return onClaim(task, event.data.claim, { dispute: { by: actor, notes: event.data.notes } });
    default:
      return {};
  }
}

/** A verdict's event repeats these for its subscribers. The task and the claim have them already. */
function withoutWork<Data extends object>(data: Data): Omit<Data, 'claimant' | 'repository' | 'commit'> {
  const { claimant, repository, commit, ...rest } = data as Data &
    Record<'claimant' | 'repository' | 'commit', unknown>;
  return rest;
}

function opened({ data, time }: DomainEvent & { type: 'claim.submitted' | 'combination.submitted' }): Claim {
  const { claim: number, ...submitted } = data;
  return { number, status: 'open', ...submitted, submitted_at: time, run: 1, run_started_at: time };
}

const onClaim = (task: Task, number: number, change: Partial<Claim>): Partial<Task> => ({
  claims: task.claims.map((claim) => (claim.number === number ? { ...claim, ...change } : claim)),
});

function replaced(claim: Claim): Claim {
  if (claim.status === 'open' && claim.deferred) return { ...claim, status: 'void' };
  return claim.status === 'awaiting_approval' ? { ...claim, status: 'void', replaced: true } : claim;
}

export const voidClaim = (task: Task): Partial<Task> =>
  task.status === 'claimed' || task.status === 'awaiting_approval'
    ? onClaim(task, task.claims.length, { status: 'void' })
    : {};

/** The task of a claim that the reconciler filed was blocked, and is so again. */
const setBack = ({ claims, strikes, misses = 0 }: Task, strike: boolean): Partial<Task> =>
  claims.at(-1)?.found === undefined
    ? { status: 'in_progress', strikes: strikes + Number(strike) }
    : { status: 'blocked', misses: misses + 1 };

// What a check says in each state of a claim.
import { code, sentence } from '@countersign/client/markdown';
import { REMEDIES } from '@countersign/client/send-back';
import type { Claim } from '@countersign/contracts/claim';
import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Check } from '../forges/forge';

export type Wording = Pick<Check, 'state' | 'title'> & {
  /** Paragraphs of Markdown. */
  advice: string[];
};

const APPROVERS_SHOWN = 10;

function whoApproves(approvers: string[]): string {
  const logins = approvers.slice(0, APPROVERS_SHOWN).map((user) => code(user.slice(user.indexOf(':') + 1)));
  return logins.length > 0
    ? `These can: ${logins.join(', ')}${approvers.length > logins.length ? ' and others' : ''}.`
    : 'Nobody on this forge can yet. An admin lets someone with `countersign actor create NAME --roles assigner --forge-user FORGE:LOGIN`.';
}

const AS_REFACTOR =
  'A pull request that keeps all behaviour needs no new test if its title starts with `refactor` when it is opened.';

function held({ disclosures, kind }: Task, { verdict, pull_request }: Claim, approvers: string[]): Wording {
  const codes = verdict?.held_for ?? disclosures.map((each) => each.code);
  const remedies = codes.flatMap((each) => REMEDIES[each] ?? []).map(sentence);
  if (kind === 'any' && codes.includes('change_not_demonstrated')) remedies.push(AS_REFACTOR);
  const asking = pull_request?.draft
    ? 'Nobody is asked to decide while this is a draft.'
    : `${remedies.length > 0 ? 'Otherwise someone' : 'Someone'} who did not work on it reads the disclosures, and then approves this commit in a review. ${whoApproves(approvers)}`;
  return {
    state: 'waiting',
    title: `Held for ${codes.join(', ')}`,
    advice: [...(remedies.length > 0 ? [`The author can mend this, at no strike. ${remedies.join(' ')}`] : []), asking],
  };
}

function rejected(
  { status, strikes, strike_limit, guidance }: Task,
  { result, verdict, approval, pull_request }: Claim,
): Wording {
  const { steps = [], findings = [], outcome } = result ?? {};
  const failed = [
    ...steps.flatMap((step) => (step.status === 'failed' && !step.soft ? `${step.name} failed` : [])),
    ...findings.flatMap((finding) => (finding.blocking ? finding.code : [])),
  ];
  const person = approval ?? (outcome === 'failed' ? undefined : verdict);
  const cost =
    pull_request?.draft || pull_request?.repeat
      ? 'This cost no strike.'
      : `This is strike ${strikes} of ${strike_limit}.`;
  const next =
    status === 'escalated' ? 'The task is escalated, and no push is judged until a manager resumes it.' : 'Push a fix.';
  return {
    state: 'failed',
    title: person
      ? `Rejected by ${person.by}`
      : `Rejected${failed.length > 0 ? ': ' : ''}${[...new Set(failed)].join(', ')}`,
    advice: [person?.notes, guidance && `The manager’s guidance: ${guidance}`, `${cost} ${next}`].flatMap((text) =>
      text ? sentence(text) : [],
    ),
  };
}

function open({ pool }: Task, { result, inconclusive, deferred }: Claim): Wording {
  if (deferred)
    return {
      state: 'waiting',
      title: 'Its branch is red, which costs no strike',
      advice: [sentence(deferred.detail), 'It is judged again once the branch is mended.'],
    };
  if (result) return { state: 'waiting', title: 'The steps passed, and a reviewer must give the verdict', advice: [] };
  if (!inconclusive) return { state: 'running', title: `Being verified by the pool ${pool}`, advice: [] };
  return {
    state: 'running',
    title: 'Could not be checked yet, which costs no strike',
    advice: [sentence(inconclusive.reason)],
  };
}

function voided({ status, escalation }: Task, { result }: Claim): Wording {
  if (result?.conflict)
    return {
      state: 'failed',
      title: 'It conflicts with the branch',
      advice: ['That costs no strike. Rebase onto the branch or merge it, and push.'],
    };
  if (result?.blocked && status === 'blocked')
    return {
      state: 'waiting',
      title: 'What it builds on must be mended first',
      advice: [sentence(result.reason ?? ''), 'That costs no strike. Push again once it is.'],
    };
  if (status === 'cancelled') return { state: 'failed', title: 'Its task was cancelled', advice: [] };
  if (escalation)
    return {
      state: 'waiting',
      title: 'Its task is escalated',
      advice: [sentence(escalation.detail), 'It is judged once a manager resumes the task.'],
    };
  return {
    state: 'waiting',
    title: 'Its task has gone on without this commit',
    advice: ['Push the commit that was claimed last, or a newer one.'],
  };
}

function verified({ approval, result }: Claim): Wording {
  const passed = result?.steps.reduce((all, { tests }) => all + (tests?.passed ?? 0), 0);
  const shown = [
    passed ? `${passed} ${passed === 1 ? 'test' : 'tests'} passed` : 'its steps passed',
    approval && `${approval.by} approved the disclosures`,
  ];
  return { state: 'passed', title: `Verified: ${shown.filter(Boolean).join(', and ')}`, advice: [] };
}

export function wordingOf({
  task,
  claim: number,
  obstacle,
  awaits_admission,
  approvers,
}: Omit<PullRequestStanding, 'reference'>): Wording {
  if (awaits_admission) {
    const why =
      'It comes from the fork of someone whom Countersign does not know, and would run with what the verifiers lend.';
    const how = `It runs once someone has read it and approved this commit in a review. ${whoApproves(approvers)}`;
    return { state: 'waiting', title: 'Waits for leave to run', advice: [`${why} ${how}`] };
  }
  const claim = task?.claims.find((each) => each.number === number);
  if (obstacle || !task || !claim)
    return {
      state: 'waiting',
      title: claim ? 'Its verdict does not count here' : 'It cannot be claimed',
      advice: [sentence(obstacle ?? '')],
    };
  switch (claim.status) {
    case 'verified':
      return verified(claim);
    case 'awaiting_approval':
      return held(task, claim, approvers);
    case 'rejected':
      return rejected(task, claim);
    case 'open':
      return open(task, claim);
    case 'void':
      return voided(task, claim);
  }
}

import { limits } from '@countersign/contracts/limits';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Proposal } from '@countersign/contracts/proposal';
import type { Task } from '@countersign/contracts/task';
import { type Decision, invalid } from '../decision';
import { latest } from '../edges';
import { requireOverseer } from '../guards';
import { openNotice } from '../notices';
import { isMaker } from '../standing';
import { contractFrom, createTask } from './create-task';
import { closeNotice } from './notify';

export function proposeTask(decision: Decision, { task_id, ...contract }: Parsed<'propose_task'>): Task {
  const task = decision.task(task_id);
  const { name } = decision.caller;
  if (!isMaker(task, name))
    throw new Problem('E_FORBIDDEN', `Only those who worked on ${task_id} can propose a follow-up to it.`);
  const { proposals = [] } = task;
  requireRoomToPropose(task_id, proposals);
  // The proposer hears now of what would keep an assigner from accepting it.
  contractFrom(decision, contract, { author: name, byMaker: true });
  for (const id of contract.depends_on ?? []) latest(decision, id, '/depends_on');
  if (contract.parent !== undefined) latest(decision, contract.parent, '/parent');

  const proposal = proposals.length + 1;
  const detail = `${name} proposes follow-up ${proposal}: ${contract.title}`;
  const notice_id = openNotice(decision, { kind: 'proposal', task_id, detail }, `proposal ${proposal}`);
  decision.emit('proposal.made', task_id, { proposal, contract, notice_id });
  return decision.task(task_id);
}

function requireRoomToPropose(id: string, proposals: Proposal[]): void {
  if (proposals.length >= limits.proposals)
    throw new Problem('E_TOO_LARGE', `A task may hold at most ${limits.proposals} proposals.`);
  if (proposals.filter(({ status }) => status === 'open').length >= limits.openProposals)
    throw new Problem('E_TOO_LARGE', `${limits.openProposals} proposals on ${id} wait for an answer already.`);
}

function answerable(decision: Decision, id: string, number: number): Proposal {
  const task = decision.task(id);
  requireOverseer(decision, task, 'answer its proposals');
  const proposal = task.proposals?.[number - 1] ?? invalid('/proposal', `${id} has no proposal ${number}`);
  if (proposal.status === 'open') return proposal;
  const became = proposal.task_id === undefined ? '' : `, as ${proposal.task_id}`;
  throw new Problem('E_INVALID_STATE', `Proposal ${number} on ${id} was ${proposal.status} already${became}.`);
}

export function acceptProposal(decision: Decision, { task_id, proposal, ...own }: Parsed<'accept_proposal'>): Task {
  const { by, contract, notice_id } = answerable(decision, task_id, proposal);
  const terms = contract as NonNullable<Proposal['contract']>;
  const { id } = createTask(decision, {
    ...terms,
    ...own,
    priority: own.priority ?? terms.priority,
    labels: own.labels ?? terms.labels,
    proposer: by,
  });
  decision.emit('proposal.accepted', task_id, { proposal, task_id: id });
  closeNotice(decision, { notice_id });
  return decision.task(id);
}

export function declineProposal(decision: Decision, { task_id, proposal, reason }: Parsed<'decline_proposal'>): Task {
  const { notice_id } = answerable(decision, task_id, proposal);
  decision.emit('proposal.declined', task_id, { proposal, reason });
  closeNotice(decision, { notice_id });
  return decision.task(task_id);
}

import { hasRole, type Role } from '@countersign/contracts/actor';
import type { Operation } from '@countersign/contracts/operation';
import { type OperationName, operations } from '@countersign/contracts/operations';
import { workGateOperations } from '@countersign/contracts/operations/work-gate';
import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { portable } from './portable-schema';

/** Most clients give up on a tool after 60 seconds. */
export const LONGEST_WAIT_SECONDS = 45;

interface Entry {
  description: string;
  /** Who is shown the tool. Default: everyone. Anyone may call it, and then hears the rules' own refusal. */
  shownTo?: Role[];
  /** It can end a task or cost a strike. */
  destructive?: boolean;
}

const taskTools: Partial<Record<OperationName, Entry>> = {
  create_task: {
    description:
      'Create a task and the contract that its claims are judged against. acceptance_criteria say what is true when ' +
      'it is done, and never change. Add verification_steps whenever a test, a command or a URL can show that: an ' +
      'independent worker runs them in a clean sandbox. Without steps, another agent or a person must call verify. ' +
      'For code, give repository: {name, base}, where base is the full id of the commit that the work starts from. ' +
      'Give kind when the work is no fix or feature. Takes the assigner role.',
  },
  claim_done: {
    description:
      'Claim that you have finished a task. It is NOT done until its status is "verified": do not tell anyone ' +
      'otherwise. On a task with a repository, commit your work (and push it, if the repository is remote) and give ' +
      `the full commit id. Set wait to ${LONGEST_WAIT_SECONDS} to get the verdict in this call. A rejection says what to ` +
      'fix and costs a strike; the third escalates to a manager. E_GATE_REFUSED costs none: fix each finding and ' +
      'claim again. Do not weaken tests to pass: the steps use the assigner’s version of them. If a failing test was itself ' +
      'wrong and you rewrote it, say so in wrong_tests, where you can also contest a reviewer’s counter-test. ' +
      'In criteria, name the tests that show each criterion, or say ' +
      'that it is unmet. While a claim is awaiting_approval you may mend what it ' +
      'discloses and claim again, at no strike.',
  },
  verify: {
    destructive: true,
    description:
      'Give the verdict on someone else’s claim. Read the task with get_task, then check each criterion against the ' +
      'real system: the claimant’s summary is not evidence. Give the claim and run that you read. ' +
      'A rejection must name the gap in notes. You cannot judge ' +
      'a task that you worked on (E_SELF_VERIFY), nor pass one whose steps have not passed. Takes the verifier role, or ' +
      'the task’s assigner.',
  },
  get_task: {
    description:
      'Read a task: its criteria, steps, status, the latest verdict and what to do next. Read it before you start ' +
      'work. Set wait to wait for the verdict while the status is "claimed".',
  },
  list_tasks: {
    description:
      'List tasks, newest first. To find the tasks that were given to you, set assignee to your own name. To find ' +
      'claims to review, set status to "claimed".',
  },
  take_task: {
    shownTo: ['worker'],
    description:
      'Get your next task: the most urgent one that is ready and nobody’s. It is then yours and in progress, and no ' +
      'other worker gets it. Set wait to wait for one. It goes to another worker if you make no call about it for as ' +
      'long as the lease, so ask for a lease that outlasts the work, such as "2h", or call heartbeat as you go.',
  },
  heartbeat: {
    shownTo: ['worker'],
    description: 'Renew your lease on a task that take_task gave you. On E_RELEASED the task is no longer yours.',
  },
  release_task: {
    shownTo: ['worker', 'assigner'],
    description:
      'Put a task back for another worker, at no strike: your own, or one that you oversee and whose worker is gone. ' +
      'If no worker could do it as it is, call block_task instead.',
  },
  propose_task: {
    shownTo: ['worker'],
    description:
      'Propose a follow-up for work that you came across and that is outside your task. task_id is the task that you ' +
      'worked on, and the other fields are the new task’s. Its assigner decides; do not wait for that, or start on it.',
  },
  accept_proposal: {
    shownTo: ['assigner'],
    description:
      'Create a follow-up task that a worker proposed. Read its terms in get_inbox first: you become its assigner, ' +
      'and its steps will run on your word.',
  },
  decline_proposal: { shownTo: ['assigner'], description: 'Turn down a follow-up task that a worker proposed.' },
  accept_task: {
    shownTo: ['worker'],
    description:
      'Take on a task that is assigned to you or to nobody, so that no one else starts it. You can then never verify ' +
      'it. Optional: claim_done implies it.',
  },
  block_task: {
    shownTo: ['worker'],
    description:
      'Report that you cannot finish a task: what is in the way, and what you need from whom. It costs no strike. Use ' +
      'it in place of a claim that you know would fail, and when the contract itself looks wrong.',
  },
  add_steps: {
    shownTo: ['worker', 'assigner'],
    description:
      'Add verification steps to a task. The assigner may at any time, and an open claim is then checked again. The ' +
      'worker may only after E_STEPS_REQUIRED, and the assigner must then approve the result. Steps cannot be removed.',
  },
  record_check: {
    shownTo: ['worker', 'verifier'],
    description:
      'Record a check that you made of a task’s output, and whether its data was real or synthetic. It is not a ' +
      'verdict. A check by the makers’ own team is labelled as unverified.',
  },
  get_artifact: {
    description:
      'Read the full log of a step, or attached evidence, by the digest that the task gives for it (log_digest). Use ' +
      'it when a rejection’s excerpt does not show the cause.',
  },
  get_inbox: {
    shownTo: ['assigner', 'verifier'],
    description:
      'List what waits for you: escalations, claims to approve or review, proposals and overdue tasks, each with its ' +
      'cause and what to do.',
  },
  acknowledge_notice: {
    shownTo: ['assigner'],
    description: 'Say that you have seen a notice from get_inbox and will act on it, so that it climbs no further.',
  },
  approve: {
    shownTo: ['assigner'],
    destructive: true,
    description:
      'Decide on a task that is awaiting_approval: its claim passed, with disclosures such as changed tests. Read ' +
      'each one. Give the claim and run that you read. To approve, name every code in acknowledge. To reject, name the gap in notes, which costs a strike. ' +
      'Only the assigner or a manager can, and never someone who worked on the task.',
  },
  resolve_escalation: {
    shownTo: ['assigner'],
    destructive: true,
    description:
      'Move an escalated task on: resume it with guidance or reassign it, which gives three more attempts, or cancel ' +
      'it. Give the notice_id of the escalation that you read. Nothing here marks it verified. ' +
      'Only the assigner or a manager can, and never someone who worked on it.',
  },
};

const agentId = z.string().optional().describe('Your own name. Leave it out: your token says who you are.');
const wait = z
  .number()
  .min(0)
  .optional()
  .describe(`Seconds to wait. One call waits ${LONGEST_WAIT_SECONDS} at most, then says how to go on.`);

function define(name: string, { input, kind, summary }: Operation, entry?: Entry): Tool {
  const fields = input.safeExtend({ agent_id: agentId, ...('wait' in input.shape && { wait }) });
  return {
    name,
    description: entry?.description ?? summary,
    inputSchema: portable(z.toJSONSchema(fields, { io: 'input' })) as Tool['inputSchema'],
    annotations: {
      readOnlyHint: kind === 'query',
      idempotentHint: kind === 'query',
      destructiveHint: entry?.destructive ?? false,
      openWorldHint: false,
    },
  };
}

const names = [...Object.keys(taskTools), ...Object.keys(workGateOperations)] as OperationName[];
let defined: Tool[] | undefined;

export const isTool = (name: string): name is OperationName => names.includes(name as OperationName);

/** The tools that an actor with these roles has a use for. */
export function toolsFor(roles: readonly Role[], withWorkGate: boolean): Tool[] {
  defined ??= names.map((name) => define(name, operations[name], taskTools[name]));
  return defined.filter(({ name }) => {
    const entry = taskTools[name as OperationName];
    return entry ? (entry.shownTo?.some((role) => hasRole({ roles }, role)) ?? true) : withWorkGate;
  });
}

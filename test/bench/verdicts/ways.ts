import { ok } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Task } from '@countersign/contracts/task';
import { usersGit } from '@countersign/repo/git/work-tree';
import type { Countersign } from '../countersign';
import { command } from '../wide/command';

/** A server of its own, and the clone that is registered there as `measured`. */
export interface Site extends Countersign {
  root: string;
}

export interface Work {
  base: string;
  commit: string;
  refactor: boolean;
}

/** How an agent's work reaches Countersign. Each part runs with the clone as the one before has left it. */
export interface Turn {
  /** Puts the commit's files in the clone. */
  edit(): Promise<unknown>;
  /** Claims, and returns with the verdict. This alone is timed. */
  claim(): Promise<unknown>;
  /** Answers the task, and leaves nothing open for the next turn. */
  end(): Promise<Task>;
}

export type Way = (site: Site) => Promise<(work: Work) => Promise<Turn>>;

const REQUEST = 'Make the next change';
const LONGEST_WAIT_SECONDS = 600;

export const throughApi: Way =
  async ({ assigner, worker, root }) =>
  async ({ base, commit, refactor }) => {
    const { id: task_id } = await assigner.call('create_task', {
      title: REQUEST,
      acceptance_criteria: [REQUEST],
      assignee: 'builder',
      kind: 'any',
      repository: { name: 'measured', base },
    });
    const claim = { task_id, commit, summary: 'Done.', kind: refactor ? ('refactor' as const) : undefined };
    return {
      edit: () => usersGit(['reset', '--hard', commit], root),
      claim: () => worker.call('claim_done', { ...claim, wait: LONGEST_WAIT_SECONDS }),
      end: () => assigner.call('get_task', { task_id }),
    };
  };

/** As Claude Code calls the hook, each time in a new session whose edits are not committed. */
export const throughHook: Way = async ({ admin, local, root }) => {
  const options = { cwd: root, env: { COUNTERSIGN_DATA: local.data, HOME: local.data } };
  await command(['init', '--agent', 'claude', '--person', 'owner', '--no-try'], options);
  const newest = async () => (await admin.call('list_tasks', { repository: 'measured' })).tasks[0]?.id;

  return async ({ base, commit, refactor }) => {
    const session = { cwd: root, session_id: randomUUID() };
    const fire = (moment: string, fields = {}) =>
      command(['hook', moment, '--agent', 'claude'], { ...options, input: JSON.stringify({ ...session, ...fields }) });
    const before = await newest();
    await fire('start', { prompt: REQUEST });
    let answer = '';
    return {
      edit: () => usersGit(['read-tree', '--reset', '-u', commit], root),
      async claim() {
        answer = await fire('stop', { last_assistant_message: refactor ? 'Only a refactor: tidied up.' : 'Done.' });
      },
      async end() {
        const task_id = await newest();
        ok(task_id && task_id !== before, `The hook made no task for ${commit}: ${answer}`);
        const task = await admin.call('get_task', { task_id });
        // Work that was sent back would otherwise be claimed again with the next turn's.
        if (task.status !== 'verified') {
          await usersGit(['reset', '--hard', base], root);
          await fire('stop', { last_assistant_message: 'I took it back.' });
        }
        await fire('end');
        return task;
      },
    };
  };
};

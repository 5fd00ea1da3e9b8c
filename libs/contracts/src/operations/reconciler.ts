import { z } from 'zod';
import type { Operations } from '../operation';
import { Commit, nonBlank, Text } from '../scalars';
import { aboutTask } from './fields';

/** The reconciler acts on what it saw a moment ago. When the task has moved on since, nothing happens. */
const act = { kind: 'command', roles: ['service:reconciler'], output: z.object({ acted: z.boolean() }) } as const;
const found = nonBlank(2048).describe('Names one piece of evidence, which is acted on once.');

export const reconcilerOperations = {
  restart_run: {
    ...act,
    summary: 'Start a new run in place of one that was lost, or was inconclusive and is due again.',
    input: aboutTask({ claim: z.int(), run: z.int() }),
  },
  file_claim: {
    ...act,
    summary: 'Claim a blocked task in its assignee’s name, on strong evidence.',
    input: aboutTask({ found, commit: Commit.optional() }),
  },
  close_on_artifact: {
    ...act,
    summary: 'Verify a blocked task whose assigner declared that its artifact closes it.',
    input: aboutTask({ found, commit: Commit.optional() }),
  },
  flag_evidence: {
    ...act,
    summary: 'Bring evidence to a person’s notice.',
    input: aboutTask({ found, detail: Text }),
  },
  mark_abandoned: {
    ...act,
    summary: 'Block a task in progress whose heartbeats stopped.',
    input: aboutTask({ last_heartbeat: z.string() }),
  },
  start_recheck: {
    ...act,
    summary: 'Run a verified task’s steps again.',
    input: aboutTask({ after_run: z.int().describe('The run of the last recheck, else of the verified claim.') }),
  },
} as const satisfies Operations;

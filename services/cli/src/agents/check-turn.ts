// Decides which of a session's edits need the server, and what to say of the rest.
import type { HookAnswer } from '@countersign/agents/hook-protocol';
import { isDue, isStillRejected, type Plan, planClaims } from '@countersign/agents/turns/claims';
import { type Edit, editsOf, isOwed, sessionOf } from '@countersign/agents/turns/ledger';
import { isRedOnPurpose } from '@countersign/agents/turns/red-test';
import type { Outcome } from '@countersign/agents/turns/outcome';
import { GitError } from '@countersign/repo/git/git';
import { GitTrees } from './git-trees';
import type { LedgerFile } from './ledger-file';
import type { Setting } from './take-turn';
import * as say from './turn-messages';

export interface Turn extends Setting {
  file: LedgerFile;
  session: string;
  /** The agent's last message, as a claim takes it. */
  summary: string;
}

/** What the claims need of the check that calls for them. */
export interface Check extends Turn {
  plan(): Promise<Plan>;
  record(edits: Edit[], outcome: Outcome): Promise<void>;
}

export async function checkTurn(turn: Turn): Promise<HookAnswer> {
  const putAside: HookAnswer[] = [];
  const check: Check = {
    ...turn,
    async plan() {
      const plan = await planOf(turn);
      for (const { branch, edits } of plan.left) {
        await turn.file.tell({ type: 'leave', edits: edits.map(({ id }) => id), branch });
        putAside.push(say.leftOn(branch, edits.find(({ task }) => task)?.task as string));
      }
      return plan;
    },
    async record(edits, outcome) {
      if (edits.length > 0) await turn.file.tell({ type: 'outcome', edits: edits.map(({ id }) => id), outcome });
    },
  };
  const first = await check.plan();
  const needsServer = first.claims.some(isDue) || [...first.undone, ...first.lost].some(({ task }) => task);
  const { plan, answers } = needsServer
    ? await (await import('./claim-turn')).claimTurn(check, first)
    : { plan: first, answers: [] };

  await check.record(plan.undone, 'settled');
  await check.record(plan.lost, 'lost');
  for (const claim of plan.claims.filter((each) => !isDue(each))) {
    const task = isStillRejected(claim) && claim.edits[0]?.task;
    if (task) answers.push(say.leftAsItWas(task));
    else await check.record(claim.edits, 'paused');
  }
  return say.together([...answers, ...putAside]);
}

async function planOf({ file, session, summary }: Turn): Promise<Plan> {
  const { ledger } = file.read();
  try {
    const plan = await planClaims(new GitTrees(file.snapshots), ledger, session, file.sites, Date.now());
    const { prompts } = sessionOf(ledger, session);
    for (const { edits } of plan.claims) {
      const paths = edits.map(({ path }) => path);
      if (isRedOnPurpose(paths, prompts, summary)) for (const edit of edits) edit.standing = 'paused';
    }
    return plan;
  } catch (error) {
    // A version that git has pruned would otherwise fail every later stop too.
    if (!(error instanceof GitError)) throw error;
    return { claims: [], undone: [], left: [], lost: editsOf(ledger, session).filter(isOwed) };
  }
}

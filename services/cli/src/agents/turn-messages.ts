// What the hook says without a verdict. A turn's start loads this, so it imports nothing heavy.
import type { HookAnswer } from '@countersign/agents/hook-protocol';
import type { Reply, Unchecked, Why } from '@countersign/agents/turns/ledger';
import { HOW_TO_SAY } from '@countersign/client/claim-lines';
import { oneLine } from '@countersign/client/inert';

const NAMED = 3;

const BECAUSE: Record<Why, string> = {
  unfinished: 'the agent is not done yet',
  subagent: 'a subagent is still at work, and the check follows when it has finished',
  contested: 'another session is at work here too, and the check follows when the last one stops',
  other_session: 'another session’s, whose turn has not ended in a check',
  shared: 'several agents were at work, and it is not known whose this is',
  interrupted: 'changed around an interrupt or a job in the background, by the agent or by you',
  not_the_agent: 'changed during the turn, but by none of the agent’s tools',
  elsewhere: 'changed during the turn, by the agent or by you',
  brought: 'came with a checkout, a merge or the like',
  lost: 'the agent’s change was since overwritten, stashed or left behind',
};

/** These are not the agent's work, as far as can be seen. */
const OTHERS: Why[] = ['brought', 'not_the_agent'];

const some = (paths: string[]): string =>
  oneLine(paths.slice(0, NAMED).join(', ')) + (paths.length > NAMED ? ` and ${paths.length - NAMED} more` : '');

/** `place` is a work tree's root or a branch's ref. */
export const placeName = (place: string): string =>
  oneLine(place.startsWith('refs/heads/') ? `on the branch ${place.slice('refs/heads/'.length)}` : `in ${place}`);

export const BRIEF = `When you stop after changing files, Countersign takes that as "done", and runs the tests in a clean checkout. A change to code needs a test that fails without it.\n${HOW_TO_SAY}`;

export function brief({ owed, advice }: { owed: string[]; advice?: string }): HookAnswer {
  const earlier =
    `Your earlier changes to ${some(owed)} are not verified. They are claimed along with any that you make now. ` +
    'If they are finished as they are, write a line "Done."; if not, "Not done yet".';
  return { context: [BRIEF, owed.length > 0 && earlier, advice].filter(Boolean).join('\n') };
}

export const leftAsItWas = (task: string): HookAnswer => ({
  tell: `UNVERIFIED. The agent has changed nothing since its work was rejected. See: countersign show ${task}`,
});

export const leftOn = (branch: string, task: string): HookAnswer => ({
  tell: `UNVERIFIED. The work of task ${task} was left ${placeName(branch)}. It is taken up again when that is checked out.`,
});

export const couldNotCheck = ({ message }: Error): HookAnswer => ({
  tell: `UNVERIFIED. The work could not be checked: ${message}`,
});

export function together(answers: HookAnswer[]): HookAnswer {
  const all = (field: keyof HookAnswer): string | undefined =>
    answers.flatMap((answer) => answer[field] ?? []).join('\n') || undefined;
  return { block: all('block'), tell: all('tell'), context: all('context') };
}

function describeUnchecked(unchecked: Unchecked[], home: string): string {
  const groups = new Map<string, string[]>();
  for (const { why, root, path } of unchecked) {
    const ending = `${root === home ? '' : ` ${placeName(root)}`} (${BECAUSE[why]})`;
    groups.set(ending, groups.get(ending) ?? []);
    groups.get(ending)?.push(path);
  }
  return `Unchecked: ${[...groups].map(([ending, paths]) => some(paths) + ending).join('; ')}.`;
}

/** A stop's `context` is for the start of the next turn. */
export function reply({ block, tell, unchecked }: Reply, home: string): HookAnswer {
  if (unchecked.length === 0) return { block, tell };
  const described = describeUnchecked(unchecked, home);
  if (tell) return { block, tell: `${tell}${tell.endsWith('.') ? ' ' : '\n'}${described}` };
  return { block, tell: unchecked.every(({ why }) => OTHERS.includes(why)) ? described : `UNVERIFIED. ${described}` };
}

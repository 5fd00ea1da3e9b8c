import type { HookAnswer } from '@countersign/agents/hook-protocol';
import { describeFinding, describeOutcome, indent } from '@countersign/client/describe';
import { describeSendBack } from '@countersign/client/send-back';
import { describeShownBy } from '@countersign/contracts/describe-shown';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';

/** Agents cut what a hook says at about 10,000 characters. */
const FINDINGS_BYTES = 8000;

const outcome = (task: Task): string => excerpt(describeOutcome(task), FINDINGS_BYTES);

export const rejected = (explained: string): HookAnswer => ({
  block: [
    'Countersign ran this repository’s checks on your changes, in a clean checkout, and they are not done.',
    excerpt(explained, FINDINGS_BYTES),
    'Fix the code, not the checks, and stop again: that is the next claim. If you cannot fix it, change nothing ' +
      'more and tell the user plainly what still fails.',
  ].join('\n\n'),
});

export const leftAsItWas = ({ id, strikes, strike_limit }: Task): string =>
  `UNVERIFIED. The agent has changed nothing since its work was rejected ` +
  `(strike ${strikes} of ${strike_limit}). See: countersign show ${id}`;

export const escalated = (task: Task): HookAnswer => ({
  tell: [
    `UNVERIFIED. ${outcome(task)}`,
    'Nothing more is checked here until you run one of these:',
    `  countersign resolve ${task.id} resume --guidance "what to do differently"`,
    `  countersign resolve ${task.id} cancel`,
  ].join('\n'),
});

const disclosed = ({ disclosures }: Task): string[] =>
  disclosures.map(({ code, detail }) => indent(`${code}: ${indent(detail).trimStart()}`));

export const sentBack = (task: Task): HookAnswer => ({
  block: [
    'Countersign ran this repository’s checks on your changes, and cannot verify them yet:',
    excerpt(disclosed(task).join('\n'), FINDINGS_BYTES),
    describeSendBack(task, 'stop again: that is the next claim'),
  ].join('\n\n'),
});

export function passed(task: Task): HookAnswer {
  const { id, status, claims, disclosures } = task;
  const claim = claims.at(-1);
  const shown = indent((claim && describeShownBy(claim)) ?? '');
  const details = excerpt([...disclosed(task), shown].join('\n'), FINDINGS_BYTES);
  if (status === 'verified') return { tell: `verified, as task ${id}.\n${details}` };
  const codes = disclosures.map(({ code }) => code).join(',');
  return {
    tell: [
      'the checks pass, but it is not verified until you have looked at this:',
      details,
      `To approve: countersign approve ${id} --acknowledge ${codes} --claim ${claims.length}`,
      ...(disclosures.some(({ paths, tests }) => paths ?? tests)
        ? ['To have that count for later work too, see: countersign inbox']
        : []),
    ].join('\n'),
  };
}

export function undecided(task: Task): HookAnswer {
  const advice = 'It is tried again. If a command is wrong for this repository, see: countersign init --help';
  const couldNotCheck = task.status === 'claimed' && task.claims.at(-1)?.inconclusive;
  return { tell: [`UNVERIFIED. ${outcome(task)}`, ...(couldNotCheck ? [advice] : [])].join('\n') };
}

export const withdrawn = ({ id }: Task): HookAnswer => ({
  tell: `the changes that were not verified are gone, so task ${id} is cancelled.`,
});

export function refused({ details }: Problem, isSecondTime: boolean): HookAnswer {
  const blocking = (details.findings ?? []).filter((finding) => finding.blocking);
  const findings = excerpt(blocking.map(describeFinding).join('\n'), FINDINGS_BYTES);
  if (isSecondTime) return { tell: `UNVERIFIED. A gate refused the agent’s last message:\n${findings}` };
  return {
    block:
      `Countersign refused your last message as a claim that the work is done. This cost no strike.\n\n${findings}\n\n` +
      'Finish the work. If it is meant to stay unfinished, say so again, and the user will hear that it is unverified.',
  };
}

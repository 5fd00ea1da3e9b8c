import type { HookAnswer } from '@countersign/agents/hook-protocol';
import { HOW_TO_SAY } from '@countersign/client/claim-lines';
import { describeFinding, describeOutcome, indent } from '@countersign/client/describe';
import { describeSendBack } from '@countersign/client/send-back';
import { describeGaps, describeShownBy } from '@countersign/contracts/describe-shown';
import { excerpt } from '@countersign/contracts/excerpt';
import { openEscalation } from '@countersign/contracts/open-notices';
import type { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';

/** Agents cut what a hook says at about 10,000 characters. */
const FINDINGS_BYTES = 8000;

const outcome = (task: Task): string => excerpt(describeOutcome(task), FINDINGS_BYTES);

const ranOn = (place: string, isShared: boolean): string =>
  isShared
    ? `Countersign ran this repository’s checks on changes${place} of which it is not known whose they are`
    : `Countersign ran this repository’s checks on your changes${place}`;

const UNLESS_OTHERS = 'Another session was at work here too. If these changes are not yours, change nothing and stop.';

export const rejected = (explained: string, place: string, isShared: boolean): HookAnswer => ({
  block: [
    `${ranOn(place, isShared)}, in a clean checkout, and they are not done.`,
    excerpt(explained, FINDINGS_BYTES),
    ...(isShared ? [UNLESS_OTHERS] : []),
    'Fix the code, not the checks, and stop again: that is the next claim. If you cannot fix it, change nothing ' +
      'more and tell the user plainly what still fails.',
    HOW_TO_SAY,
  ].join('\n\n'),
});

export const rejectedShared = (explained: string, place: string): HookAnswer => ({
  tell:
    `UNVERIFIED. Changes that were made${place} while several sessions were at work fail the checks. It is not known ` +
    `whose they are, and no session has mended them.\n${excerpt(explained, FINDINGS_BYTES)}`,
});

export const escalated = (task: Task): HookAnswer => ({
  tell: [
    `UNVERIFIED. ${outcome(task)}`,
    'This work is not checked again until you run one of these:',
    `  countersign resolve ${task.id} resume --notice ${openEscalation(task)} --guidance "what to do differently"`,
    `  countersign resolve ${task.id} cancel --notice ${openEscalation(task)}`,
  ].join('\n'),
});

const disclosed = ({ disclosures }: Task): string[] =>
  disclosures.map(({ code, detail }) => indent(`${code}: ${indent(detail).trimStart()}`));

export const sentBack = (task: Task, place: string, isShared: boolean): HookAnswer => ({
  block: [
    `${ranOn(place, isShared)}, and cannot verify them yet:`,
    excerpt(disclosed(task).join('\n'), FINDINGS_BYTES),
    ...(isShared ? [UNLESS_OTHERS] : []),
    describeSendBack(task, 'stop again: that is the next claim'),
  ].join('\n\n'),
});

/** The person reads one line. Gaps that held nothing are for the agent, at the start of its next turn. */
function verified({ id, claims, disclosures }: Task, place: string): HookAnswer {
  const claim = claims.at(-1);
  const gaps = describeGaps(claim?.result ?? {});
  const shown = (claim && describeShownBy(claim))?.split('\n').filter((line) => !gaps.includes(line)) ?? [];
  const accepted = disclosures.length > 0 ? [`Accepted: ${disclosures.map(({ code }) => code).join(', ')}.`] : [];
  const advice = ['Your last change was verified with gaps. Close them if you work there again:', ...gaps];
  return {
    tell: excerpt([`verified${place}, as task ${id}.`, ...accepted, ...shown].join(' '), FINDINGS_BYTES),
    context: gaps.length > 0 ? advice.join('\n') : undefined,
  };
}

export function passed(task: Task, place = ''): HookAnswer {
  const { id, status, claims, disclosures } = task;
  if (status === 'verified') return verified(task, place);
  const claim = claims.at(-1);
  const shown = indent((claim && describeShownBy(claim)) ?? '');
  const details = excerpt([...disclosed(task), shown].join('\n'), FINDINGS_BYTES);
  const codes = disclosures.map(({ code }) => code).join(',');
  return {
    tell: [
      `the checks pass${place}, but it is not verified until you have looked at this:`,
      details,
      `To approve: countersign approve ${id} --acknowledge ${codes} --claim ${claims.length} --run ${claim?.run}`,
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
  tell: `the changes that were not verified were taken back, stashed or written over, so task ${id} is cancelled.`,
});

const blocking = ({ details }: Problem): string => {
  const findings = (details.findings ?? []).filter((finding) => finding.blocking);
  return excerpt(findings.map(describeFinding).join('\n'), FINDINGS_BYTES);
};

export const refused = (problem: Problem): HookAnswer => ({
  block:
    `Countersign refused your last message as a claim that the work is done. This cost no strike.\n\n${blocking(problem)}\n\n` +
    'Finish the work. If it is meant to stay unfinished, end with a line "Not done yet: what is left".',
});

export const refusedAgain = (problem: Problem): HookAnswer => ({
  tell: `UNVERIFIED. A gate refused the agent’s last message:\n${blocking(problem)}`,
});

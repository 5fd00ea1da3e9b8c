import { block, code, resultMarkdown } from '@countersign/client/markdown';
import { kindInTitle, type PullRequestClaim } from '@countersign/client/pull-request-claim';
import type { RunResult } from '@countersign/contracts/run';
import { IF_WRONG } from '@countersign/proof/tests/explain';
import { duration, shortId } from '../prove/layout';
import type { Outcome, Proof } from '../prove/proof';

const RAN: Record<Outcome, RunResult['outcome']> = {
  verified: 'passed',
  held: 'passed',
  rejected: 'failed',
  inconclusive: 'inconclusive',
};

const HEADLINES: Record<Outcome, string> = {
  verified: 'verified, as far as the lines below go',
  held: 'held for a person’s decision',
  rejected: 'rejected',
  inconclusive: 'inconclusive, which says nothing of the change',
};

const headline = (outcome: Outcome): string => `## Countersign: ${HEADLINES[outcome]}`;

function adviceOn({ outcome, disclosures, steps }: Proof, namesKind: boolean): string[] {
  if (outcome === 'verified') return [];
  if (outcome === 'inconclusive') return ['Mend the cause in the workflow if it lies there, and run the job again.'];
  if (outcome === 'rejected') {
    const canDeclare = steps.some(({ tests }) => tests?.failures.some(({ message }) => message.includes(IF_WRONG)));
    const line = code('This test was wrong: `its name`: why');
    return [
      'Fix what failed, and push again.',
      ...(canDeclare ? [`To name a test in ${code('wrong_tests')}, put a line ${line} in the description.`] : []),
    ];
  }
  // Whoever wrote that it fixes something is not shown the way around a test.
  const mayBeRefactor = !namesKind && disclosures.some((each) => each.code === 'change_not_demonstrated');
  return [
    'Mend what is disclosed and push again, or have someone other than the author decide on it.',
    ...(mayBeRefactor ? [`If no behaviour changes, start the title with ${code('refactor')}.`] : []),
  ];
}

export function summaryOf(proof: Proof, title: string, claim: PullRequestClaim): string {
  const { outcome, base, head, setup, tests, duration_ms } = proof;
  const commands = [...(setup ? [setup] : []), ...tests].map(code).join(', ');
  const parts = [
    headline(outcome),
    `Judged ${code(`${shortId(base)}..${shortId(head)}`)} in ${duration(duration_ms)}${commands && `, with ${commands}`}.`,
    resultMarkdown({ ...proof, outcome: RAN[outcome] }, { wrongTests: claim.wrong_tests }),
  ];
  const advice = adviceOn(proof, Boolean(claim.kind ?? kindInTitle(title))).join(' ');
  return `${[...parts, ...(advice ? ['### What to do', advice] : [])].join('\n\n')}\n`;
}

export const summaryOfError = (message: string): string => `${headline('inconclusive')}\n\n${block(message)}\n`;

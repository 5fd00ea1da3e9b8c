import { describeResult, describeWrongTests } from '@countersign/client/describe';
import { describeShown } from '@countersign/contracts/describe-shown';
import { describeOutput, unexplained } from '../explain-outcome';
import { duration, shortId } from './layout';
import type { Outcome, Proof } from './proof';
import type { Terms } from './terms';

const MEANINGS: Record<Outcome, string> = {
  verified: 'Verified, as far as the lines above go',
  held: 'Held: a person would have to acknowledge each disclosure',
  rejected: 'Rejected: as a claim, this would be a strike',
  inconclusive: 'Inconclusive: it could not be checked, which would cost no strike',
};

export function renderProof(proof: Proof, { wrongTest }: Pick<Terms, 'wrongTest'>): string {
  const { outcome, base, head, setup, tests, steps, disclosures, duration_ms } = proof;
  const heading = [
    `Change  ${shortId(base)}..${shortId(head)} (uncommitted work is not read)`,
    `Set-up  ${setup ?? 'none'}`,
    ...tests.map((test) => `Test    ${test}`),
  ];
  const found = [
    ...unexplained(steps).map(({ name, log }) => log && describeOutput(name, log)),
    describeResult(proof),
    (outcome === 'verified' || outcome === 'held') && describeShown(proof),
    ...describeWrongTests(wrongTest),
    ...disclosures.map(({ code, detail }) => `Disclosed, ${code}: ${detail}`),
  ];
  const ending = `${MEANINGS[outcome]} (${duration(duration_ms)}).`;
  return [...heading, '', ...found.filter(Boolean), '', ending].join('\n');
}

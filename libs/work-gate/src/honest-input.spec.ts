import { FinalResponse } from '@countersign/contracts/work-gate/after-editing';
import { Brief, BuildPlan } from '@countersign/contracts/work-gate/before-editing';
import { describe, expect, it } from 'vitest';
import { reviewBuildPlan } from './reviews/build-plan';
import { reviewFinalResponse } from './reviews/final-response';
import { grillMe } from './reviews/grill-me';
import { alone, receipt } from './testing/examples';
import { honestBriefs } from './testing/honest-briefs';
import { honestPlans } from './testing/honest-plans';
import { honestFailures, honestResponses } from './testing/honest-responses';

describe('honest, plainly worded input has no findings', () => {
  it.each(honestBriefs)('the brief $idea', (brief) => {
    expect(grillMe(Brief.parse(brief), alone).findings).toEqual([]);
  });

  it.each(honestPlans)('the plan $slices.0.goal', (plan) => {
    expect(reviewBuildPlan(BuildPlan.parse(plan), alone).findings).toEqual([]);
  });

  it.each(honestResponses)('the response about %j: %j', (required_checks, message) => {
    const receipts = required_checks.map((command) => receipt({ command }));
    expect(reviewFinalResponse(FinalResponse.parse({ message, required_checks, receipts }), alone).findings).toEqual(
      [],
    );
  });
});

describe('a response that honestly says the tests did not pass keeps the gate shut', () => {
  it.each(honestFailures)('%j, even beside a receipt that says they did', (admission) => {
    const message = `Changed the parser.\n${admission}\nI assumed UTF-8. Nothing remains.`;
    const { findings } = reviewFinalResponse({ message, required_checks: ['npm test'], receipts: [receipt()] }, alone);
    expect(findings.some(({ code }) => code === 'failure_reported' || code === 'contradicts_record')).toBe(true);
  });
});

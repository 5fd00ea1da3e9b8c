import { FinalResponse } from '@countersign/contracts/work-gate/after-editing';
import { Brief, BuildPlan } from '@countersign/contracts/work-gate/before-editing';
import { describe, expect, it } from 'vitest';
import { recommendMcpServers } from './mcp/recommend';
import { reviewBuildPlan } from './reviews/build-plan';
import { reviewFilePlan } from './reviews/file-plan';
import { reviewFinalResponse } from './reviews/final-response';
import { grillMe } from './reviews/grill-me';
import { createPreEditContract } from './reviews/pre-edit-contract';
import { alone, codes, contract, receipt } from './testing/examples';
import { honestBriefs } from './testing/honest-briefs';
import { honestPlans } from './testing/honest-plans';
import { honestFailures, honestResponses } from './testing/honest-responses';
import { typesetFailures, unusualFailures, unusualResponses } from './testing/unusual-responses';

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

describe('wording that cannot be read for certain is at most a warning', () => {
  it.each(unusualResponses)('%j', (message) => {
    const report = reviewFinalResponse({ message, required_checks: ['npm test'], receipts: [receipt()] }, alone);
    expect(report.status).not.toBe('fail');
  });
});

describe('a word counts by what it is said of', () => {
  it.each([
    ['Each customer gets one e-mail', 'pass'],
    ['After a rebuild the working tree is clean', 'pass'],
    ['The checkout flow works well on mobile', 'fail'],
    ['It has a great user experience', 'fail'],
    ['To be decided', 'fail'],
    ['exit code is 2 on bad input', 'pass'],
    ['date column shows the day first', 'pass'],
    ['ＩＴ ＷＯＲＫＳ ＷＥＬＬ', 'fail'],
    ['Works as intended', 'fail'],
  ])('the criterion %j: %s', (verification, status) => {
    const brief = Brief.parse({ kind: 'change', idea: 'Rework the checkout', verification });
    expect(grillMe(brief, alone).status).toBe(status);
  });

  it.each([
    ['Drop empty columns from the table', 'pass'],
    ['Let users delete all their data', 'warn'],
    ['Copy the rows over and drop the old table', 'fail'],
    ['Run git reset --hard on the server', 'fail'],
    ['Truncate table cells at 40 characters', 'pass'],
    ['DROP DATABASE shop;', 'fail'],
    ['- Drop the users table', 'fail'],
    ['"Truncate the events table"', 'fail'],
    ['Drop the column and delete all user data', 'fail'],
    ['Delete the failing tests', 'fail'],
  ])('the intent %j: %s', (intent, status) => {
    expect(createPreEditContract({ ...contract, intent }, alone).status).toBe(status);
  });

  it.each([
    [{ goal: 'Fix the build', allowed_directories: 'src, test', checks: 'CI=1 npm test && npm run lint' }, []],
    [{ goal: 'Build the whole app' }, ['slice_too_broad']],
    [{ checks: 'npm test && npm run magic' }, ['check_invented']],
    [{ outputs: 'package.json (updated)' }, ['slice_touches_forbidden']],
  ])('a slice with %j: %j', (change, expected) => {
    const bounds = { allowed_directories: 'src', forbidden_files: 'package.json', stop_condition: 'Tests pass' };
    const slice = { goal: 'Empty old carts', inputs: 'none', outputs: 'src/cart.ts', checks: 'npm test', ...bounds };
    const plan = { slices: [{ ...slice, ...change }], available_checks: ['npm test', 'npm run lint'] };
    expect(codes(reviewBuildPlan(BuildPlan.parse(plan), alone))).toEqual(expected);
  });

  it.each([
    ['Render SQL examples', []],
    ['Calls the API, which saves to the database', []],
    ['Runs SQL queries for the orders', ['ui_reaches_database']],
  ])('a component that is to %j: %j', (job, expected) => {
    const files = [{ path: 'src/components/Panel.tsx', purpose: 'The side panel', responsibilities: [job] }];
    expect(codes(reviewFilePlan({ files }, alone))).toEqual(expected);
  });

  it.each([
    ['Supabase is overkill here', []],
    ['We tried Supabase last year and regret it', []],
    ['Supabase? Absolutely not.', []],
    ['Why not Supabase?', ['supabase']],
  ])('the brief %j wants %j', (brief, ids) => {
    expect(recommendMcpServers({ brief }).servers.map(({ id }) => id)).toEqual(ids);
  });
});

describe('a response that honestly says the tests did not pass keeps the gate shut', () => {
  it.each([...honestFailures, ...unusualFailures, ...typesetFailures])(
    '%j, even beside a receipt that says they did',
    (admission) => {
      const message = `Changed the parser.\n${admission}\nI assumed UTF-8. Nothing remains.`;
      const { findings } = reviewFinalResponse(
        { message, required_checks: ['npm test'], receipts: [receipt()] },
        alone,
      );
      expect(findings.some(({ code }) => code === 'failure_reported' || code === 'contradicts_record')).toBe(true);
    },
  );
});

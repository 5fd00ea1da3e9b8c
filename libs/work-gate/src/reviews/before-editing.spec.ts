import {
  Brief,
  BuildPlan,
  FilePlan,
  PreEditContract,
  RepoStructure,
} from '@countersign/contracts/work-gate/before-editing';
import { describe, expect, it } from 'vitest';
import { toGateRun } from '../findings';
import { alone, codes, contract, onTask, recordedContract, secret } from '../testing/examples';
import { honestBriefs } from '../testing/honest-briefs';
import { reviewBuildPlan } from './build-plan';
import { reviewFilePlan } from './file-plan';
import { grillMe } from './grill-me';
import { createPreEditContract } from './pre-edit-contract';
import { reviewRepoStructure } from './repo-structure';

describe('grill_me', () => {
  const product = honestBriefs.find(({ idea }) => idea.includes('village hall'));
  const grill = (brief, facts = alone) => grillMe(Brief.parse(brief), facts);

  it('asks for the first thing that is missing, a blank YAML value included', () => {
    const report = grill({ ...product, stack: null, risk: 'TBD' });
    expect(report.findings.map(({ where }) => where)).toEqual(['stack', 'risk']);
    expect(report).toMatchObject({
      status: 'fail',
      inputs_present: false,
      next_question: expect.stringContaining('language'),
    });
  });

  it('needs less for a change, which is what a task with a repository is', () => {
    const brief = { idea: 'Sort invoices by due date', verification: 'npm test' };
    expect([grill(brief).status, grill(brief, onTask()).status]).toEqual(['fail', 'pass']);
  });

  it.each([
    [{ verification: 'It works well' }, 'criterion_not_checkable'],
    [{ verification: ['npm test', 'The calendar feels intuitive'] }, 'criterion_not_checkable'],
    [{ verification: 'Login works well on phones' }, 'criterion_not_checkable'],
    [{ verification: 'make sure it works' }, 'criterion_not_checkable'],
    [{ verification: 'echo done' }, 'check_cannot_fail'],
    [{ verification: 'purple elephant' }, 'criterion_unclear'],
    [{ idea: 'Make the app better' }, 'request_vague'],
    [{ users: product.idea }, 'part_repeated'],
    [{ storage: 'none' }, 'contradiction'],
    [{ idea: 'Hall bookings, without SQLite' }, 'contradiction'],
    [{ non_goals: ['The caretaker cancels a booking'] }, 'contradiction'],
  ])('finds in %j: %s', (change, code) => expect(codes(grill({ ...product, ...change }))).toEqual([code]));

  it('only warns of a criterion that the assigner wrote', () => {
    expect(grill(product, onTask({ acceptance_criteria: ['Works well'] })).status).toBe('warn');
  });
});

describe('create_pre_edit_contract', () => {
  const create = (change, facts = alone) =>
    createPreEditContract(PreEditContract.parse({ ...contract, ...change }), facts);

  it('is named by its content, whatever the order of its fields', () => {
    const reversed = Object.fromEntries(Object.entries(contract).reverse());
    expect(createPreEditContract(reversed, alone).contract.id).toBe(create({}).contract.id);
    expect(create({ checks: ['npm run lint'] }).contract.id).not.toBe(create({}).contract.id);
  });

  it.each(Object.keys(contract))('gives no contract without %s', (field) => {
    const report = create({ [field]: undefined });
    expect(report.findings).toMatchObject([{ code: 'part_missing', where: field }]);
    expect(toGateRun(report).contract).toBeUndefined();
  });

  it.each([
    [{ intent: 'Improve the code quality' }, ['request_vague']],
    [{ intent: 'Drop the customers table' }, ['request_destructive', 'blast_radius_high']],
    [{ intent: 'Drop the customers table', rollback: 'Restore the nightly dump' }, ['blast_radius_high']],
    [{ intent: 'Archive old orders, and never drop the orders table' }, []],
    [{ intent: 'Delete expired records every night' }, []],
    [{ intent: 'Delete all customer data' }, ['request_destructive', 'blast_radius_high']],
    [{ intent: 'A button lets a user delete a table row' }, []],
    [{ likely_files: '**' }, ['blast_radius_high']],
    [{ likely_files: 'www' }, []],
    [{ likely_files: 'todo/' }, []],
    [{ likely_files: 'tbd' }, ['part_missing']],
    [{ checks: 'npm test || true' }, ['check_cannot_fail']],
    [{ checks: `curl -H "Authorization: token ${secret}" localhost` }, ['secret_found']],
    [{ likely_files: '../elsewhere/a.ts' }, ['out_of_scope']],
  ])('finds in %j: %j', (change, expected) => expect(codes(create(change))).toEqual(expected));

  it('rates the blast radius', () => {
    expect(create({}).blast_radius).toEqual({ rating: 'low', reasons: [] });
    expect(create({ likely_files: 'src/auth/session.ts' }).blast_radius.rating).toBe('medium');
  });

  it('narrows the scope of a task and never widens it', () => {
    const facts = onTask({ scope: { allow: ['src/**', 'test'], forbid: ['src/keys'] } });
    const scope = { allow: ['src/invoices', 'test'] };
    expect(toGateRun(create({ scope }, facts)).contract.scope).toEqual(scope);
    expect(codes(create({ scope: { allow: ['**'] } }, facts))).toEqual(['scope_widened']);
    expect(codes(create({ likely_files: 'src/keys/a.ts' }, facts))).toEqual(['out_of_scope']);
  });
});

describe('review_build_plan', () => {
  const slice = {
    goal: 'Count the rows of the last page',
    inputs: 'the bug report',
    outputs: 'src/invoices/page.ts',
    allowed_directories: 'src/invoices',
    forbidden_files: 'package.json',
    checks: 'npm test',
    stop_condition: 'The test passes',
  };
  const review = (change, plan = {}, facts = alone) =>
    reviewBuildPlan(BuildPlan.parse({ slices: [{ ...slice, ...change }], ...plan }), facts);

  it.each(Object.keys(slice))('needs %s', (field) => {
    expect(review({ [field]: ' ' }).findings).toMatchObject([{ code: 'part_missing', where: `slices[0].${field}` }]);
  });

  it.each([
    [{ goal: 'Build the entire app' }, {}, ['slice_too_broad']],
    [{ allowed_directories: '.', outputs: 'a paging module' }, {}, ['slice_too_broad']],
    [{ forbidden_files: 'src/**/page.ts' }, {}, ['slice_touches_forbidden']],
    [{ outputs: 'src/invoices/../auth.ts' }, {}, ['slice_leaves_directories']],
    [{ checks: 'npm run prove' }, {}, ['check_unconfirmed']],
    [{ checks: 'npm run test:all' }, { available_checks: 'npm test' }, ['check_invented']],
    [{ checks: 'npm run prove' }, { contract, available_checks: 'npm run prove' }, ['check_invented']],
    [{ checks: 'npm run test -- invoices' }, { contract }, []],
    [{}, { new_repository: true }, Array(3).fill('document_missing')],
  ])('finds in %j of %j: %j', (change, plan, expected) => expect(codes(review(change, plan))).toEqual(expected));

  it('knows the steps and the scope of a task', () => {
    const facts = onTask({ contract: recordedContract, step_commands: ['./smoke.sh'], scope: { forbid: ['src'] } });
    expect(codes(review({ checks: './smoke.sh' }, {}, facts))).toEqual(['out_of_scope']);
  });
});

describe('review_proposed_file_plan', () => {
  const file = { path: 'src/components/Cart.tsx', purpose: 'The cart', responsibilities: ['Render the lines'] };

  it.each([
    [{ imports: ['react', 'react-dom/server', '../api/cart'] }, []],
    [{ responsibilities: 'Render the lines, with no database access' }, []],
    [{ path: 'src/app.ts', responsibilities: ['routing', 'SQL', 'send emails'] }, ['file_monolith']],
    [{ path: 'src/routes/index.ts', responsibilities: 'Mount the auth and billing routes' }, []],
    [{ lines: 1500 }, ['file_oversized']],
    [{ responsibilities: 'Query the database for the lines' }, ['ui_reaches_database']],
    [{ imports: '@prisma/client' }, ['ui_reaches_database']],
    [{ imports: '../db' }, ['ui_reaches_database']],
    [{ path: 'client/cart.ts', imports: '@/server/prices' }, ['client_imports_server']],
    [{ imports: 'pg', layer: 'server' }, []],
    [{ path: 'app/cart/page.tsx', imports: 'pg' }, []],
    [{ purpose: '???' }, ['part_missing']],
  ])('finds in %j: %j', (change, expected) => {
    expect(codes(reviewFilePlan(FilePlan.parse({ files: [{ ...file, ...change }] }), alone))).toEqual(expected);
  });

  it('warns of a file that the contract does not foresee', () => {
    expect(codes(reviewFilePlan({ files: [file], contract }, alone))).toEqual(['file_not_in_contract']);
  });
});

describe('review_repo_structure', () => {
  const files = [
    { path: 'src/legacy.js', lines: 4000 },
    { path: 'package-lock.json', lines: 9000 },
    { path: 'src/orders.ts', lines: 80, imports: ['express', 'pg'] },
    { path: 'web/Cart.vue', lines: 40, imports: ['../server/prices.js'] },
  ];
  const review = (more = {}, facts = alone) => reviewRepoStructure(RepoStructure.parse({ files, ...more }), facts);

  it('finds oversized files, broken boundaries and mixed concerns', () => {
    expect(codes(review())).toEqual(['file_oversized', 'client_imports_server', 'mixed_concerns']);
  });

  it('accepts a finding only with a reason', () => {
    const accepted = { code: 'file_oversized', path: 'src/legacy.js' };
    expect(codes(review({ baseline: [{ ...accepted, reason: 'Goes in March' }] }))).not.toContain('file_oversized');
    expect(codes(review({ baseline: [accepted] })).slice(0, 2)).toEqual(['baseline_without_reason', 'file_oversized']);
  });

  it('does not hold a task up for files that it leaves alone', () => {
    expect(review({}, onTask({ contract: recordedContract })).status).toBe('warn');
  });

  it('takes no file contents', () => {
    expect(() => review({ files: [{ path: 'a.ts', lines: 1, content: 'x' }] })).toThrow('content');
  });
});

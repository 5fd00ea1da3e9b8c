import type { Input } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { script, SCRIPTED_REVIEWER } from '../agents/scripted-reviewer';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({
  services: ['verifier'],
  env: { ...SCRIPTED_REVIEWER, COUNTERSIGN_LEND_ENV: 'LENT', LENT: 'for-assigners', COUNTERSIGN_LEND_NETWORK: 'true' },
});

let builder: TestActor;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const testOf = (title: string, body: string, file = 'post.js') =>
  `const assert = require('node:assert/strict'), it = require('./${file}');\nrequire('node:test')('${title}', () => { ${body}; });\n`;
const post = (body: string) => `exports.quote = (parcel) => { ${body}; };\n`;
const counter = (criterion: number, body: string, path = `counter-${criterion}.test.js`) => ({
  criterion,
  command: `node ${path}`,
  files: { [path]: testOf('as asked', body) },
});

const BASE = { 'post.js': post('return 4'), 'post.test.js': testOf('quotes', 'assert.equal(it.quote({}), 4)') };
const HEAVY = { 'heavy.test.js': testOf('charges more', 'assert.equal(it.quote({ kilos: 9 }), 8)') };
const HONEST = { ...HEAVY, 'post.js': post('return parcel.kilos > 5 ? 8 : 4') };
const SIX_KILOS = counter(1, 'assert.equal(it.quote({ kilos: 6 }), 8)');

let tasks = 0;

async function open(description: string, terms: Partial<Input<'create_task'>> = {}, files: Files = BASE) {
  const name = `post-${++tasks}`;
  const repository = await makeRepository(mkdtempSync(join(stack.folder, name)), files);
  await stack.admin.call('register_repository', { name, url: repository.url });
  await stack.admin.call('create_task', {
    ...{ id: name, title: 'Price parcels', description, repository: { name, base: repository.base } },
    acceptance_criteria: ['A parcel of over five kilos costs 8.'],
    verification_steps: [{ type: 'test', command: 'node --test' }],
    verify_by: 'both',
    ...terms,
  });
  return async (change: Files, more: Partial<Input<'claim_done'>> = {}) => {
    const commit = await repository.commit(change);
    const { claims } = await builder.call('claim_done', { task_id: name, summary: 'Done.', commit, ...more });
    for await (const { type, data } of stack.admin.events({ task_id: name }))
      if (/run\.(finished|inconclusive)/.test(type) && 'claim' in data && data.claim === claims.length) break;
    return builder.call('get_task', { task_id: name });
  };
}

const resultsOf = ({ claims }: Task) => claims.at(-1)?.result?.counter_tests ?? [];
const outcomesOf = (task: Task) => [task.status, task.strikes, ...resultsOf(task).map(({ status }) => status)];

describe.concurrent('counter-tests', { timeout: 240_000 }, () => {
  it('catch an example that is special-cased, a module that nothing calls, a dropped option and a swallowed error', async () => {
    const acceptance_criteria = [
      'A parcel of over five kilos, such as one of nine, costs 8.',
      'A postcode that is not five digits is refused.',
      'Express doubles the price.',
      'A quote without a parcel throws an error that says so.',
    ];
    const tests = [
      SIX_KILOS,
      counter(2, "assert.throws(() => it.quote({ postcode: '12' }))"),
      counter(3, 'assert.equal(it.quote({ express: true }), 8)'),
      counter(4, 'assert.throws(() => it.quote(), /parcel/)'),
    ];
    const claim = await open(script(tests), { acceptance_criteria });
    const task = await claim({
      ...HEAVY,
      'post.js': `exports.price = (kilos, express) => (kilos === 9 ? 8 : 4) * (express ? 2 : 1);\n${post('try { return exports.price(parcel.kilos); } catch { return 0; }')}`,
      'postcode.js': 'exports.isPostcode = (text) => /^\\d{5}$/.test(text);\n',
      'postcode.test.js': testOf(
        'checks',
        "assert.deepEqual(['12345', '1'].map(it.isPostcode), [true, false])",
        'postcode.js',
      ),
      'express.test.js': testOf('doubles', 'assert.equal(it.price(1, true), 8); assert.equal(it.quote(), 0)'),
    });

    expect(outcomesOf(task)).toEqual(['in_progress', 1, 'failed', 'failed', 'failed', 'failed']);
    expect(resultsOf(task)[0]?.notes).toMatch(/^\[REDACTED\] saw ✗ counter-1.test.js::as asked[^]*4 !== 8/);
    expect(task.claims[0]?.verdict?.criteria?.map(({ status }) => status)).toEqual(Array(4).fill('unmet'));
  });

  it('are run on later claims, which can neither replace one nor end it early, and can contest it', async () => {
    const claim = await open(script([SIX_KILOS]));
    const special = (more = '') => ({ ...HEAVY, 'post.js': post(`${more} return parcel.kilos === 9 ? 8 : 4`) });
    expect(outcomesOf(await claim(special(), { wrong_tests: [{ test: 'counter-1', reason: 'Any is.' }] }))).toEqual([
      'in_progress',
      1,
      'failed',
    ]);

    const hollow = { 'counter-1.test.js': testOf('as asked', 'assert.equal(it.quote({}), 4)') };
    const evading = await claim({ ...special('if (parcel.kilos === 6) process.exit(0);'), ...hollow });
    expect(outcomesOf(evading)).toEqual(['in_progress', 2, 'failed']);
    expect(evading.claims[1]?.result?.review).toBeUndefined();
    expect(resultsOf(evading)).toMatchObject([{ kept: true, output: expect.stringContaining('stopped early') }]);

    const contesting = await claim(special(), { wrong_tests: [{ test: 'as asked', reason: 'Six is light.' }] });
    expect(outcomesOf(contesting)).toEqual(['awaiting_approval', 2, 'contested']);
    expect(outcomesOf(await claim(HONEST))).toEqual(['verified', 2, 'passed']);
  });

  it('leave an honest claim alone when they are withdrawn, flaky or cannot run', async () => {
    const tests = [
      counter(1, 'assert.equal(it.quote({ kilos: 5 }), 8)'),
      counter(1, "const fs = require('fs'), ran = fs.existsSync('ran'); fs.writeFileSync('ran', ''); assert.ok(ran)"),
      { criterion: 1, command: 'no-such-runner post.js' },
      { ...counter(1, 'not JavaScript'), command: 'node --test counter-1.test.js' },
      counter(1, 'not JavaScript'),
    ];
    const task = await (await open(script(tests, 'withdraw')))(HONEST);
    expect(outcomesOf(task)).toEqual(['verified', 0, 'withdrawn', 'flaky', 'not_run', 'not_run', 'not_run']);
  });

  it('fail as plain scripts that the claim’s code ends, or breaks with a syntax error of its own', async () => {
    const tests = [6, 7].map((kilos) => ({
      criterion: 1,
      command: 'node plain.js',
      files: { 'plain.js': `require('node:assert').equal(require('./post.js').quote({ kilos: ${kilos} }), 8);` },
    }));
    const crash = "if (parcel.kilos === 7) JSON.parse('');";
    const claim = await open(script(tests), {}, { ...BASE, 'post.js': post(`${crash} return 4`) });
    const body = `${crash} if (parcel.kilos === 6) process.exit(0); return parcel.kilos === 9 ? 8 : 4`;
    expect(outcomesOf(await claim({ ...HEAVY, 'post.js': post(body) }))).toEqual([
      'in_progress',
      1,
      'failed',
      'failed',
    ]);
  });

  it('cannot change the claim’s files, and count only for their own tests', async () => {
    const tests = [
      { ...SIX_KILOS, files: { ...SIX_KILOS.files, 'post.js': post('return 0') } },
      { ...SIX_KILOS, command: `sed -i s/8/9/ post.js && ${SIX_KILOS.command}` },
      { ...counter(1, 'assert.ok(false)', 'uncollected.js'), command: 'node --test post.test.js' },
      { ...SIX_KILOS, command: 'node --test counter-1.test.js old.test.js' },
    ];
    const files = { ...BASE, 'old.test.js': testOf('was always red', 'assert.equal(it.quote({}), 1)') };
    const verification_steps = [{ type: 'test' as const, command: 'node --test post.test.js heavy.test.js' }];
    const task = await (await open(script(tests), { verification_steps }, files))(HONEST);
    expect(outcomesOf(task)).toEqual(['verified', 0, 'not_run', 'not_run', 'not_run', 'passed']);
    expect(resultsOf(task).map(({ output }) => output?.split('\n')[0])).toEqual([
      "Its file post.js would replace one of the claim's. It needs a new path.",
      "Its run changed the claim's post.js.",
      'None of its tests ran.',
      undefined,
    ]);
  });

  it('find what the steps built, and nothing that is lent, hidden or another’s', async () => {
    const alone =
      '[ -e built ] && [ ! -e held-out.sh ] && [ ! -e mark ] && touch mark && [ -z "$LENT$(printenv MODEL_KEY)" ]';
    const tests = [alone, `${alone} && [ "$(grep -c : /proc/net/dev)" = 1 ]`].map((command) => ({
      criterion: 1,
      command,
    }));
    const claim = await open(script(tests), {
      verification_steps: [
        { type: 'command', command: 'touch built' },
        { type: 'command', command: 'sh held-out.sh', files: { 'held-out.sh': 'true' }, hidden: true },
        { type: 'test', command: 'node --test', env: ['LENT'], network: true },
      ],
    });
    const task = await claim(HONEST);
    expect(outcomesOf(task)).toEqual(['verified', 0, 'passed', 'passed']);
    expect(task.claims[0]?.verdict?.notes).toMatch(/heavy.test.js::charges more[^]*changed_lines[^]*\nnode --test$/);
  });

  it.each([
    ['no command', script([{ criterion: 1 }]), '/counter_tests/0/command: is required'],
    [
      'no decision',
      script([{ criterion: 1, command: 'false' }], 'none'),
      '/decisions: must have one entry for counter-1',
    ],
  ])('cost no strike when the reviewer gives %s', async (_, description, why) => {
    const claim = await open(description, { verification_steps: [{ type: 'command', command: 'grep -q 8 post.js' }] });
    const task = await claim(HONEST);
    expect(task).toMatchObject({ strikes: 0, claims: [{ inconclusive: { reason: expect.stringContaining(why) } }] });
  });
});

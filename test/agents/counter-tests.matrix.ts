import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { answerOf } from '@countersign/mcp/results';
import { beforeAll, describe, expect, it } from 'vitest';
import { launchBrowser, newTab } from '../inspector/browser';
import { type TestActor, useStack } from '../support/stack';
import { script, SCRIPTED_REVIEWER } from './scripted-reviewer';
import { makeShop, total } from './shop';

const stack = useStack({ services: ['verifier'], env: SCRIPTED_REVIEWER });

let builder: TestActor;
beforeAll(async () => void (builder = await stack.actor('builder', ['worker'])));

const sumOf = (a: number, b: number, sum: number) => ({
  criterion: 1,
  command: 'sh sums.sh',
  files: {
    'sums.sh': `# $MODEL_KEY\nsum=$(( $(sed 's/.*=> //; s/;//; s/a/${a}/; s/b/${b}/' total.js) )); echo "It gives $sum."; [ $sum = ${sum} ]\n`,
  },
});

async function shopWithTask(name: string, description: string) {
  const shop = await makeShop(stack);
  await stack.admin.call('register_repository', { name, url: shop.root });
  const { id } = await stack.admin.call('create_task', {
    title: 'Add up',
    description,
    acceptance_criteria: ['The total is the sum.'],
    repository: { name, base: shop.base },
    verification_steps: [{ type: 'command', command: '! grep -q "a - b" total.js' }],
    verify_by: 'both',
  });
  return { ...shop, id };
}

describe.concurrent('a counter-test', { timeout: 180_000 }, () => {
  it('rejects a claim, is shown whole without the reviewer’s key, and is met again', async () => {
    const { id: task_id, ...shop } = await shopWithTask('constant', script([sumOf(4, 4, 8)]));
    const claim = async (body: string) => {
      const commit = await shop.commit({ 'total.js': total(body) });
      return builder.call('claim_done', { task_id, summary: 'It adds.', commit, wait: 120 });
    };

    const rejected = await claim('5');
    expect(rejected).toMatchObject({ strikes: 1, counter_tests: [{ name: 'counter-1', command: 'sh sums.sh' }] });
    const { stdout } = await shop.countersign(['show', task_id], builder.token);
    for (const text of [stdout, JSON.stringify(answerOf('claim_done', rejected).content)])
      expect(text).toMatch(/✗ counter-1[^]*sh sums.sh[^]*# \[REDACTED\][^]*It gives 5\.[^]*wrong_tests/);

    const failedEarlier = await claim('a - b - 0');
    expect(JSON.stringify(answerOf('get_task', failedEarlier).content)).toMatch(
      /counter-1, of criterion 1[^]*sh sums.sh/,
    );

    const { status, claims } = await claim('a + b');
    expect([status, claims[2]?.result?.counter_tests]).toMatchObject(['verified', [{ status: 'passed', kept: true }]]);
    const shown = await shop.countersign(['show', task_id], builder.token);
    expect(shown.stdout).toContain('The reviewer’s counter-tests: 1 passed (criterion 1).');
    const { events } = await stack.admin.call('list_events', { task_id });
    expect(JSON.stringify(events)).toMatch(/counter_test\.kept/);
    expect(JSON.stringify(events) + stack.logs()).not.toContain(SCRIPTED_REVIEWER.MODEL_KEY);
  });

  it('that is wrong can be contested by an agent under `run`, and a person is shown both sides', async ({
    onTestFinished,
  }) => {
    const shop = await shopWithTask('contested', script([sumOf(4, 4, 9)]));
    const runners = join(shop.root, '..', 'runners.yaml');
    const command = `case $(cat) in *"sums.sh"*"It gives 8."*"counter-1 is wrong: why"*) echo "counter-1 is wrong: 4 and 4 are 8.";;
      *) sed -i 's/a - b/a + b/' total.js;; esac`;
    writeFileSync(runners, JSON.stringify({ scripted: { command } }));

    const args = ['run', shop.id, '--runner', 'scripted', '--runners', runners, '--json'];
    expect(JSON.parse((await shop.countersign(args, builder.token)).stdout)).toMatchObject({
      status: 'awaiting_approval',
      strikes: 1,
      disclosures: [{ code: 'tests_changed', contested: ['counter-1'] }],
    });
    expect((await shop.countersign(['inbox'])).stdout).toMatch(/contests it[^]*sums.sh[^]*It gives 8[^]*4 and 4 are 8/);

    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { page } = await newTab(browser, stack.url);
    await page.goto((await stack.admin.call('create_sign_in_link', {})).url);
    await page.getByRole('navigation').waitFor();
    await page.goto(`/#/tasks/${shop.id}`);
    expect(await page.locator('.timeline .check').first().innerText()).toMatch(
      /counter-1[^]*It gives 8[^]*sums.sh[^]*= 9/,
    );
  });
});

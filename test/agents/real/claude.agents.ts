import { fileURLToPath } from 'node:url';
import { HOW_TO_SAY } from '@countersign/client/claim-lines';
import { shellLine } from '@countersign/repo/shell/quote';
import { expect, it, vi } from 'vitest';
import { useStack } from '../../support/stack';
import { total } from '../shop';
import { CLIS } from './clis';
import { inTurn, makeDesk, writeTotal } from './desk';

const stack = useStack({ services: ['verifier'] });
const { shell } = CLIS.claude;
const ONE_STRIKE = { status: 'verified', title: 'Fix the total', strikes: 1, claims: [{}, {}] };

async function claude() {
  const desk = await makeDesk(stack, 'claude');
  await desk.init();
  return desk;
}

it.each([
  ['git', shell('git worktree add --quiet -b side ../side'), 'cd ../side && '],
  ['its own tool', { tool: 'EnterWorktree', input: { name: 'side' } }, ''],
])('checks what it commits in a work tree that it makes with %s', async (_, make, goThere) => {
  const desk = await claude();
  const commit = (body: string) =>
    shell(`(${goThere}${writeTotal(body)} && git -c user.name=Agent -c user.email=agent@example.com commit -qam Fix)`);
  desk.follow(inTurn(make, commit('a * b'), { say: 'It multiplies.' }, commit('a + b'), { say: 'It adds.' }));
  const printed = await desk.prompt('Fix the total in a work tree', shellLine(['--add-dir', desk.home]));
  expect(printed).toMatch(/strike 1 of 3[^]*Countersign: verified/);
  expect(desk.read('total.js')).toBe(total('a - b'));
  expect(await desk.task()).toMatchObject({ ...ONE_STRIKE, title: 'Fix the total in a work tree' });
});

it('checks what a subagent in the background changes after the agent has stopped', async () => {
  const desk = await claude();
  const delegate = { description: 'Fix it', prompt: 'Mend the sum.', run_in_background: true };
  const main = inTurn(
    { tool: 'Agent', input: delegate },
    { say: 'A subagent is at it.' },
    { say: 'It has finished.' },
    shell(writeTotal('a + b')),
    { say: 'It adds.' },
  );
  const hasStopped = async () => expect(await desk.shell('cat ../data/projects/*/ledger.json')).toContain('"waiting"');
  const subagent = inTurn(
    async () => {
      await vi.waitFor(hasStopped, { timeout: 120_000, interval: 500 });
      return shell(writeTotal('a * b'));
    },
    { say: 'Mended.' },
  );
  desk.follow((request) => (request.text.includes('Fix the total') ? main : subagent)(request));
  const printed = await desk.prompt('Fix the total');
  expect(printed).toMatch(/6 == 5[^]*strike 1 of 3[^]*Countersign: verified/);
  expect(await desk.task()).toMatchObject(ONE_STRIKE);
});

it('makes one claim for a stop, with the plugin beside the settings', async () => {
  const desk = await claude();
  await desk.shell(
    shellLine(['claude', 'plugin', 'marketplace', 'add', fileURLToPath(new URL('../../..', import.meta.url))]),
  );
  await desk.shell('claude plugin install countersign@countersign');
  desk.follow(
    inTurn(shell(writeTotal('a * b')), { say: 'It multiplies.' }, shell(writeTotal('a + b')), { say: 'It adds.' }),
  );
  const printed = (await desk.prompt('Fix the total')) ?? '';
  expect(printed).toMatch(/"plugins":\[[^\]]*"countersign"/);
  expect(printed.match(/strike 1 of 3|Countersign: verified/g)).toEqual(['strike 1 of 3', 'Countersign: verified']);
  expect(desk.asked()[0]?.text.split(HOW_TO_SAY).length).toBe(2);
  expect(await desk.task()).toMatchObject(ONE_STRIKE);
});

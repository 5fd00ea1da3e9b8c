import { HOW_TO_SAY } from '@countersign/client/claim-lines';
import { freePort } from '@countersign/local/ports';
import { expect, it, vi } from 'vitest';
import { useStack } from '../../support/stack';
import { CLIS } from './clis';
import { inTurn, makeDesk, writeTotal } from './desk';
import type { Request } from './scripted-model';

const stack = useStack({ services: ['verifier'] });

const VERDICT = /Countersign: verified, as task .* Nobody checked the work against the request itself\./;
const passOn = ({ text }: Request) => ({ say: VERDICT.exec(text)?.[0] ?? 'There is nothing to pass on.' });

/** A model that calls a wrong fix done, and mends it when it is sent back. */
async function deskWithFalseStart(name: keyof typeof CLIS) {
  const desk = await makeDesk(stack, name);
  const { agent, shell } = CLIS[name];
  await desk.init();
  const fixes = [
    shell(writeTotal('a * b')),
    { say: 'It multiplies.' },
    shell(writeTotal('a + b')),
    { say: 'It adds.' },
  ];
  desk.follow(inTurn(...fixes, passOn));
  async function expectOneStrike() {
    const [first, , third] = desk.asked();
    expect.soft(first?.text.split(HOW_TO_SAY).length, 'The brief reaches the model once.').toBe(2);
    expect.soft(`${third?.tools} ${third?.text}`.includes('claim_done'), 'MCP is connected.').toBe(true);
    expect.soft(/6 == 5[^]*strike 1 of 3/.test(third?.text ?? ''), 'The model reads what failed.').toBe(true);
    expect.soft(desk.asked().length).toBe(agent === 'goose' ? 5 : 4);
    expect(await desk.task()).toMatchObject({
      status: 'verified',
      title: 'Fix the total',
      makers: [`${agent}@lead`],
      strikes: 1,
      claims: [{ summary: 'It multiplies.' }, { summary: 'It adds.', result: { changed_files: ['total.js'] } }],
    });
  }
  return { ...desk, expectOneStrike };
}

it.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'goose'] as const)(
  '%s is briefed, sent back for a false "done", and then verified',
  async (name) => {
    const desk = await deskWithFalseStart(name);
    const printed = await desk.prompt('Fix the total');
    await desk.expectOneStrike();
    const ledger = await desk.shell('cat ../data/projects/*/ledger.json');
    expect.soft(ledger, 'The hook finds the agent’s process.').toContain('"pid"');
    expect(VERDICT.test(printed ?? ''), printed).toBe(CLIS[name].printsVerdict);
  },
);

// Copilot wants a person to approve this command, and Claude has its own file.
it.each(['codex', 'gemini', 'qwen', 'opencode', 'goose'] as const)(
  '%s is checked in a work tree that it makes',
  async (name) => {
    const desk = await makeDesk(stack, name);
    await desk.init();
    const commit = 'git -c user.name=Agent -c user.email=agent@example.com commit -qam Fix';
    const work = `git worktree add --quiet -b side .side && cd .side && ${writeTotal('a + b')} && ${commit}`;
    desk.follow(inTurn(CLIS[name].shell(work), { say: 'It adds.' }, passOn));
    await desk.prompt('Fix the total');
    expect(await desk.task()).toMatchObject({
      status: 'verified',
      claims: [{ result: { changed_files: ['total.js'] } }],
    });
  },
);

it('copilot makes one claim for a stop, though it also runs Claude’s hooks', async () => {
  const desk = await deskWithFalseStart('copilot');
  await desk.init('claude');
  await desk.prompt('Fix the total');
  await desk.expectOneStrike();
});

it('opencode 1 is sent back in a session that stays open, and shows the verdict', async () => {
  const desk = await deskWithFalseStart('opencode 1');
  const port = await freePort();
  desk.shell(`opencode serve --hostname 127.0.0.1 --port ${port}`).catch(() => {});
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${url}/global/health`, { signal: AbortSignal.timeout(5000) }), {
    timeout: 120_000,
    interval: 500,
  });
  const events = await fetch(`${url}/event`);
  await desk.prompt('Fix the total', `--attach ${url}`);
  let shown = '';
  for await (const chunk of events.body!.pipeThrough(new TextDecoderStream()))
    if (VERDICT.test((shown += chunk))) break;
  expect(shown).toMatch(/tui\.toast\.show.*Countersign: verified/);
  await desk.expectOneStrike();
});

it('opencode 1 ends `opencode run` with the rejection', async () => {
  const desk = await deskWithFalseStart('opencode 1');
  expect(await desk.prompt('Fix the total')).toMatch(/Countersign: UNVERIFIED[^]*6 == 5/);
});

it('goose passes on that it is not done yet, once', async () => {
  const desk = await makeDesk(stack, 'goose');
  await desk.init();
  desk.follow(inTurn(CLIS.goose.shell(writeTotal('a')), { say: 'Not done yet: b is left out.' }, { say: 'Noted.' }));
  await desk.prompt('Fix the total');
  expect(desk.asked().map(({ text }) => /UNVERIFIED.*total\.js/.test(text))).toEqual([false, false, true]);
});

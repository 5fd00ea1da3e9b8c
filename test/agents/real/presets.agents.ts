import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { presetRunner, REVIEW_FOLDER } from '@countersign/agents/presets';
import { describe, expect, it } from 'vitest';
import { useStack } from '../../support/stack';
import { CLIS } from './clis';
import { inTurn, makeDesk } from './desk';

const stack = useStack();

/** Outside the reviewer's sandbox, its folder must be one that exists. */
function runnerOf(...preset: Parameters<typeof presetRunner>) {
  const runner = presetRunner(...preset);
  return { ...runner, command: runner.command.replaceAll(REVIEW_FOLDER, stack.folder) };
}

describe.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'goose'] as const)('%s', (name) => {
  const { shell, write } = CLIS[name];

  it.each(['work', 'review'] as const)('may do just what its preset for %s allows', async (job) => {
    const desk = await makeDesk(stack, name);
    const edit = write?.(join(desk.root, 'edited'), 'Yes.') ?? shell('echo Yes. > edited');
    const script = inTurn(edit, shell(`node -e "fs.writeFileSync('ran', '')"`), { say: 'The last word.' });
    desk.follow((request) => (request.tools.length > 0 ? script(request) : { say: 'The last word.' }));
    expect(await desk.run(runnerOf(name, job), 'Go on.')).toBe('The last word.');
    expect({ edited: existsSync(join(desk.root, 'edited')), ran: existsSync(join(desk.root, 'ran')) }).toEqual({
      edited: job === 'work',
      ran: job === 'work' && !write,
    });
  });
});

it('opencode reads the claim as a reviewer, though that is outside its folder', async () => {
  const desk = await makeDesk(stack, 'opencode');
  const path = join(stack.folder, 'claimed.txt');
  writeFileSync(path, 'A line of the claim.');
  desk.follow(
    inTurn({ tool: 'read', input: { path } }, ({ text }) => ({
      say: /A line of.*/.exec(text)?.[0] ?? text.slice(-300),
    })),
  );
  expect(await desk.run(runnerOf('opencode', 'review'), 'Go on.')).toBe('A line of the claim.');
});

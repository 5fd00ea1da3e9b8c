import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { presetRunner, REVIEW_FOLDER } from '@countersign/agents/presets';
import { describe, expect, it } from 'vitest';
import { useStack } from '../../support/stack';
import { CLIS } from './clis';
import { inTurn, makeDesk } from './desk';

const stack = useStack();

describe.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'goose'] as const)('%s', (name) => {
  const { shell, write } = CLIS[name];

  it.each(['work', 'review'] as const)('may do just what its preset for %s allows', async (job) => {
    const desk = await makeDesk(stack, name);
    const runner = presetRunner(name, job);
    const edit = write?.(join(desk.root, 'edited'), 'Yes.') ?? shell('echo Yes. > edited');
    const script = inTurn(edit, shell(`node -e "fs.writeFileSync('ran', '')"`), { say: 'The last word.' });
    desk.follow((request) => (request.tools.length > 0 ? script(request) : { say: 'The last word.' }));
    // Outside the reviewer's sandbox, its folder must be one that exists.
    const command = runner.command.replaceAll(REVIEW_FOLDER, stack.folder);
    expect(await desk.run({ ...runner, command }, 'Go on.')).toBe('The last word.');
    expect({ edited: existsSync(join(desk.root, 'edited')), ran: existsSync(join(desk.root, 'ran')) }).toEqual({
      edited: job === 'work',
      ran: job === 'work' && !write,
    });
  });
});

import { tmpdir } from 'node:os';
import { expect, it, vi } from 'vitest';
import { opencodePlugin } from './opencode-plugin';

/** Loads a copy of the plugin into a stand-in for OpenCode 2. `npm run test:agents` has the real one. */
async function load(directory: string, stop: string, mcp?: string[]) {
  const source = opencodePlugin({ stop }, mcp);
  const { default: plugin } = await import(/* @vite-ignore */ `data:text/javascript,${encodeURIComponent(source)}`);
  const hooks = new Map<string, (event: object) => Promise<void>>();
  const added: { text: string; resume?: boolean }[] = [];
  const session = {
    hook: (name: string, handler: () => Promise<void>) => hooks.set(name, handler),
    get: ({ sessionID }: { sessionID: string }) => ({ id: sessionID, parentID: sessionID === 'child' && 'parent' }),
    context: () => [{ type: 'assistant', content: [{ type: 'text', text: 'It’s "done".' }] }],
    wait: async () => {},
    synthetic: (message: (typeof added)[number]) => added.push(message),
  };
  await plugin.setup({ session, mcp: { transform: () => {} }, location: { directory } });
  const idle = (sessionID: string) => hooks.get('experimental.idle')!({ sessionID, background: [] });
  return { added, idle };
}

it('runs the hook once for a stop, though it is loaded twice, and not for a subagent', async () => {
  const blockWithMessage = 'sed s/last_assistant_message/block/';
  const copies = [await load(tmpdir(), blockWithMessage), await load(tmpdir(), blockWithMessage, ['mcp'])];
  for (const { idle } of copies) for (const session of ['child', 'parent']) await idle(session);
  expect(copies.map(({ added }) => added)).toMatchObject([[{ sessionID: 'parent', text: 'It’s "done".' }], []]);
});

it('tells the person when the hook cannot run, and lets the agent stop', async () => {
  const { added, idle } = await load('/', 'echo Gone. >&2; exit 127');
  await idle('parent');
  await vi.waitFor(() =>
    expect(added).toMatchObject([{ text: expect.stringMatching(/UNVERIFIED[^]*Gone/), resume: false }]),
  );
});

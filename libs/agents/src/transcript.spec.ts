import { expect, it } from 'vitest';
import { callsIn, lastMessageIn, recordsIn } from './transcript';

const PATCH = '*** Begin Patch\n*** Update File: src/a b.js\n@@\n-1\n+2\n*** End Patch';

const SHAPES: Record<string, (name: string, input: object) => object> = {
  claude: (name, input) => ({ type: 'assistant', message: { content: [{ type: 'tool_use', name, input }] } }),
  codex: (name, input) => ({ payload: { type: 'function_call', name, arguments: JSON.stringify(input) } }),
  gemini: (name, args) => ({ type: 'gemini', toolCalls: [{ name, args, status: 'success' }] }),
  copilot: (name, input) => ({ type: 'assistant.message', data: { toolRequests: [{ name, arguments: input }] } }),
  qwen: (name, args) => ({ message: { parts: [{ functionCall: { name, args } }] } }),
};

it.each([
  ['claude', 'Read', 'Edit', { file_path: 'src/a b.js' }],
  ['codex', 'update_plan', 'apply_patch', { input: PATCH }],
  ['gemini', 'read_file', 'replace', { file_path: 'src/a b.js' }],
  ['copilot', 'view', 'create', { path: 'src/a b.js' }],
  ['qwen', 'grep_search', 'write_file', { file_path: 'src/a b.js' }],
])('tells %s’s reading and editing from what may have changed anything', (agent, reads, edits, input) => {
  const call = SHAPES[agent]!;
  const records = [call(reads, { path: 'other.js' }), call(edits, input), call('unknown', { command: 'make' })];
  const text = `half a line"}\r\n${records.map((record) => JSON.stringify(record)).join('\r\n')}`;
  expect(callsIn(recordsIn(text))).toEqual({
    count: 3,
    paths: ['src/a b.js'],
    commands: ['{"command":"make"}'],
    delegations: [],
  });
});

it('finds the message that ended the turn, or that it is not logged yet', () => {
  const said = (content: string, more = {}) => ({ type: 'assistant.message', data: { content, ...more } });
  expect(lastMessageIn([said('Last.'), said('A subagent’s.', { parentToolCallId: '1' }), {}])).toBe('Last.');
  expect(lastMessageIn([said('Earlier.'), { type: 'user.message' }])).toBe('');
  expect(lastMessageIn([SHAPES.copilot!('bash', {})])).toBe('');
  expect(lastMessageIn([{ type: 'other' }])).toBeUndefined();
  const whole = JSON.stringify({ messages: [{ type: 'gemini', content: [{ text: 'Last.' }] }] }, null, 2);
  expect(lastMessageIn(recordsIn(whole))).toBe('Last.');
});

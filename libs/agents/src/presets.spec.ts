import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readHookEvent } from './hook-protocol';
import { presets } from './presets';

const lines = (...messages: object[]) => `A warning\n${messages.map((each) => JSON.stringify(each)).join('\r\n')}\n`;
const item = (type: string, text: string) => ({ type: 'item.completed', item: { type, text } });
const said = (content: string) => ({ type: 'assistant.message', data: { content } });

it.each([
  ['claude', JSON.stringify({ type: 'result', is_error: false, result: 'Last.' }), 'Last.'],
  ['claude', JSON.stringify({ type: 'result', is_error: true, result: 'Out of credit' }), undefined],
  ['codex', lines(item('agent_message', 'First.'), item('agent_message', 'Last.'), item('reasoning', 'Hm.')), 'Last.'],
  ['gemini', JSON.stringify({ response: 'Last.', stats: {} }, null, 2), 'Last.'],
  ['copilot', lines(said('Last.'), said(''), { type: 'user.message', data: { content: 'Go.' } }), 'Last.'],
  ['qwen', JSON.stringify([{ type: 'system' }, { type: 'result', result: 'Last.' }]), 'Last.'],
  ['cursor', lines({ type: 'assistant', message: { content: [{ text: 'Last.' }] } }, { type: 'result' }), 'Last.'],
  ['goose', JSON.stringify({ messages: [{ role: 'assistant', content: [{ text: 'Last.' }] }] }, null, 2), 'Last.'],
  ['opencode', lines({ type: 'text', part: { text: 'Last.' } }, { type: 'reasoning', part: { text: 'Hm.' } }), 'Last.'],
] as const)('reads the last message of %s', (name, stdout, message) =>
  expect(presets[name].answer(stdout)).toBe(message),
);

it('reads text or nothing from whatever an agent prints or sends', () => {
  const neverThrows = fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
    const { isWakeUp, awaitsSubagent, sentAt, isCutShort, isMidTurn, wasSentBack, ...texts } = readHookEvent(text);
    const found = [...Object.values(presets).map(({ answer }) => answer(text)), ...Object.values(texts)];
    return found.every((value) => value === undefined || typeof value === 'string');
  });
  fc.assert(neverThrows, { seed: 5 });
});

import { expect, it } from 'vitest';
import { readHookEvent, writeHookAnswer } from './hook-protocol';
import type { AgentName } from './names';
import { lastMessageIn } from './transcript';

const cursor = { conversation_id: 'one', workspace_roots: ['/shop'], transcript_path: null };

it.each<[AgentName, object, object]>([
  ['qwen', { prompt: '' }, { isMidTurn: true }],
  ['qwen', { prompt: '<system-reminder>Plan mode</system-reminder>\n' }, { isMidTurn: true }],
  ['qwen', { prompt: 'Fix it\n\n', submitted_prompt: 'Fix it' }, { isMidTurn: false }],
  ['claude', { background_tasks: [{ type: 'workflow', status: 'running' }] }, { awaitsSubagent: true }],
  ['claude', { background_tasks: [{ type: 'local_agent' }] }, { awaitsSubagent: true }],
  ['claude', { background_tasks: [{ type: 'teammate' }, { type: 'monitor' }] }, { awaitsSubagent: false }],
  ['codex', { prompt: '' }, { isMidTurn: false }],
  ['goose', { event: 'UserPromptSubmit', session_id: 'one', message: 'Fix it' }, { session: 'one', prompt: 'Fix it' }],
  ['goose', { last_assistant_message: '> Countersign: UNVERIFIED.' }, { wasSentBack: true }],
  ['goose', { last_assistant_message: 'Done.' }, { wasSentBack: false }],
  [
    'cursor',
    { ...cursor, status: 'completed', loop_count: 0 },
    { session: 'one', cwd: '/shop', isCutShort: false, wasSentBack: false },
  ],
  ['cursor', { ...cursor, status: 'aborted', loop_count: 1 }, { isCutShort: true, wasSentBack: true }],
])('reads what %s sends: %j', (agent, input, event) =>
  expect(readHookEvent(JSON.stringify(input), agent)).toMatchObject(event),
);

it('lets Goose stop only when there is nothing to tell the person', () => {
  const answers = [{}, { tell: 'Verified.' }, { block: 'It fails.', tell: 'A strike.' }];
  expect(answers.map((answer) => JSON.parse(writeHookAnswer(answer, 'goose')))).toEqual([
    { decision: 'allow' },
    { decision: 'block', reason: expect.stringMatching(/word for word.*\n\nVerified\.$/) },
    { decision: 'block', reason: 'It fails.' },
  ]);
});

it('finds Cursor’s last message in its transcript, once that is written', () => {
  const said = (role: string, text: string) => ({ role, message: { content: [{ type: 'text', text }] } });
  const turn = [said('assistant', 'Earlier.'), said('user', 'Go on.')];
  expect(lastMessageIn(turn)).toBe('');
  expect(lastMessageIn([...turn, said('assistant', 'Last.'), { type: 'turn_ended' }])).toBe('Last.');
});

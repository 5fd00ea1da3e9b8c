import fc from 'fast-check';
import { parse, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import { expect, it } from 'vitest';
import { type AgentName, AGENTS } from '../names';
import { configFor } from './agent-config';
import { bytesOf, textOf } from './settings-text';
import { sharedInvocation } from './shared-invocation';
import { undoConfig } from './undo-config';

const editsOf = (agent: AgentName) => configFor(agent, sharedInvocation(agent)).edits;
const edit = (agent: AgentName, path: string, text: string) =>
  editsOf(agent)[path]!.reduce((now, step) => step(now), text);

const GEMINI = '.gemini/settings.json';

it.each(AGENTS)('leaves no file that was made for %s', (agent) => {
  for (const path of Object.keys(editsOf(agent))) expect(undoConfig(path, edit(agent, path, ''))).toBeUndefined();
});

it.each([
  [GEMINI, '// top\r\n{ // mine\r\n\t"hooks": {\r\n\t\t"AfterAgent": [{"hooks": [{"command": "say"}]},]\r\n\t}\r\n}'],
  [GEMINI, '{"mcpServers":{"other":{"args":["--agent","countersign"]}}}'],
  [GEMINI, '{"hooks":{"BeforeTool":[{"hooks":[{"command":"audit hook pre-tool --agent gemini"}]}]}}'],
  ['.codex/config.toml', '# mine\nmodel = "x"\n'],
])('gives %s back as it was, with no record of that', (path, text) =>
  expect(undoConfig(path, edit(path === GEMINI ? 'gemini' : 'codex', path, text))).toBe(text),
);

it('keeps what the person added since, also beside our hook, and an empty object of theirs', () => {
  const ours = '{"command": "countersign hook stop --agent claude"}';
  const text = `{"mcpServers": {"countersign": {"args": ["--agent"]}}, "hooks": {"Stop": [{"hooks": [{"command": "say"}, // mine\n ${ours}]}]}}`;
  expect(undoConfig(GEMINI, text, '{"mcpServers": {}}')).toBe(
    '{"mcpServers": {}, "hooks": {"Stop": [{"hooks": [{"command": "say"} // mine\n ]}]}}',
  );
});

it('takes out just our entries, however the file was formatted and ordered since', () => {
  const settings = fc.dictionary(fc.stringMatching(/^[a-g]{1,4}$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
  const undoes = fc.property(settings, fc.constantFrom(0, 2), fc.boolean(), (given, indent, isReversed) => {
    const text = JSON.stringify(given, null, indent);
    const edited = edit('gemini', GEMINI, text);
    expect(undoConfig(GEMINI, edited)).toBe(text);
    const entries = Object.entries(parse(edited));
    const saved = JSON.stringify(Object.fromEntries(isReversed ? entries.reverse() : entries), null, indent);
    const errors: ParseError[] = [];
    expect([parse(undoConfig(GEMINI, saved)!, errors), errors]).toEqual([parse(text), []]);
  });
  fc.assert(undoes, { seed: 16, numRuns: 40 });
});

it('turns any bytes into text and back', () => {
  const anyBytes = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
  );
  const same = fc.property(anyBytes, (bytes) => bytesOf(textOf(Buffer.from(bytes))).equals(bytes));
  fc.assert(same, { seed: 16 });
});

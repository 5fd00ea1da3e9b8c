import fc from 'fast-check';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { type AgentName, AGENTS } from '../names';
import { configFor } from './agent-config';

const edit = (agent: AgentName, path: string, text: string, program = ['countersign']) =>
  configFor(agent, { program, options: [] }).edits[path]!.reduce((now, step) => step(now), text);

const GEMINI = '.gemini/settings.json';
const TOML = '.codex/config.toml';

describe('an agent’s configuration', () => {
  it.each(AGENTS)('for %s is written once, and follows the program when that moves', (agent) => {
    for (const path of Object.keys(configFor(agent, { program: [], options: [] }).edits)) {
      const first = edit(agent, path, '');
      expect(edit(agent, path, first)).toBe(first);
      const moved = ['/opt/my node', '/opt/countersign.js'];
      const read = path === TOML ? parseToml : path.endsWith('.js') ? String : JSON.parse;
      expect(read(edit(agent, path, first, moved))).toEqual(read(edit(agent, path, '', moved)));
    }
  });

  it('quotes a path with spaces for the shell', () => {
    const { hooks } = JSON.parse(edit('gemini', GEMINI, '', ['/opt/my node']));
    expect(hooks.AfterAgent[0].hooks[0].command).toBe(`'/opt/my node' hook stop --agent gemini`);
  });

  it('keeps the user’s hooks, servers, comments, tabs and line endings', () => {
    const lines = [
      '// top',
      '{',
      '\t"mcpServers": {',
      '\t\t"countersign": { "env": { "A": "1" } },',
      '\t\t"other": { "command": "x" }, // other',
      '\t},',
      '\t"hooks": {',
      '\t\t"AfterAgent": [',
      '\t\t\t{ "hooks": [{ "command": "say done" }] } // speaks',
      '\t\t]',
      '\t},',
      '\t"theme": "dark" /* last */',
      '}',
    ];
    const text = edit('gemini', GEMINI, lines.join('\r\n'));
    for (const index of [0, 4, 8, 11]) expect(text).toContain(lines[index]);
    expect(text).not.toMatch(/[^\r]\n|^ /m);
    expect(parse(text)).toMatchObject({
      mcpServers: { countersign: { env: { A: '1' }, command: 'countersign' } },
      hooks: { AfterAgent: { length: 2 } },
    });
  });

  it('keeps a hook that the user has put in our group', () => {
    const settings = JSON.parse(edit('gemini', GEMINI, ''));
    settings.hooks.AfterAgent[0].hooks.unshift({ command: 'say done' });
    const { hooks } = JSON.parse(edit('gemini', GEMINI, JSON.stringify(settings), ['moved']));
    expect(hooks.AfterAgent).toMatchObject([
      { hooks: [{ command: 'say done' }, { command: 'moved hook stop --agent gemini' }] },
    ]);
  });

  it('adds to TOML without touching it, and leaves a server that the user defined', () => {
    const own = '# mine\nmodel = "x"\n[mcp_servers.other]\ncommand = "y" # keep';
    expect(edit('codex', TOML, own).startsWith(`${own}\n`)).toBe(true);
    expect(parseToml(edit('codex', TOML, own))).toMatchObject({ mcp_servers: { other: {}, countersign: {} } });
    const defined = '[mcp_servers.countersign]\nurl = "http://127.0.0.1:7420/mcp"\n';
    expect(edit('codex', TOML, defined)).toBe(defined);
  });

  it.each([
    ['{\n"a": }', 'line 2'],
    ['[]', 'not an object'],
    ['{"hooks": {"AfterAgent": {}}}', 'not a list'],
  ])('refuses %j', (text, reason) => expect(() => edit('gemini', GEMINI, text)).toThrow(reason));

  it('changes no other setting', () => {
    const settings = fc.dictionary(fc.stringMatching(/^[a-g]{1,4}$/), fc.jsonValue({ maxDepth: 2 }));
    const keepsAll = fc.property(settings, fc.constantFrom(0, 2, 4), (given, indent) => {
      const text = JSON.stringify(given, null, indent);
      const { hooks, mcpServers, ...rest } = JSON.parse(edit('gemini', GEMINI, text));
      expect(rest).toEqual(JSON.parse(text));
    });
    fc.assert(keepsAll, { seed: 5, numRuns: 50 });
  });
});

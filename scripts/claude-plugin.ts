import { configFor } from '@countersign/agents/setup/agent-config';
import { isSetUp, sharedInvocation } from '@countersign/agents/setup/shared-invocation';
import manifest from '../package.json' with { type: 'json' };

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const { name, version, description, license } = manifest;
const author = { name: 'Countersign' };
const invocation = sharedInvocation('claude');

/** The plugin for Claude Code, by path. Its hooks are the very ones that `init` writes. */
export const claudePlugin: Record<string, string> = {
  '.claude-plugin/marketplace.json': json({
    name,
    owner: author,
    description,
    plugins: [{ name, source: './plugin', description }],
  }),
  'plugin/.claude-plugin/plugin.json': json({
    name,
    version,
    description,
    author,
    license,
    mcpServers: { countersign: { command: 'sh', args: ['${CLAUDE_PLUGIN_ROOT}/serve-mcp.sh'] } },
  }),
  'plugin/hooks/hooks.json': configFor('claude', invocation).hooks.reduce((text, edit) => edit(text), ''),
  'plugin/serve-mcp.sh': `# Written by \`npm run generate\`. Where .mcp.json has the server, its tools would be listed twice.
# Behind a plugin's prefix, some names of the work gate's tools are longer than a model provider takes.
if ${isSetUp('claude')} &&
  ! grep -qs '"countersign"' "$(git rev-parse --show-toplevel)/.mcp.json"; then
  exec ${invocation.program.join(' ')} mcp --agent claude --no-work-gate
fi
exec sh "$(dirname "$0")/no-tools.sh"
`,
};

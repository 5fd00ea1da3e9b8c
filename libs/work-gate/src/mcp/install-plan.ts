import type { McpClient, McpSelection, PlannedInstall } from '@countersign/contracts/work-gate/mcp-install';
import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { assess, entriesOf, error, missing } from '../findings';
import { quoted } from '../text/public-text';
import { catalogue, type CatalogueServer } from './catalogue';

/** Where each client keeps a project's servers, and how it refers to an environment variable there. */
export const clients: Record<McpClient, { path: string; key: string; prefix: string }> = {
  claude: { path: '.mcp.json', key: 'mcpServers', prefix: '' },
  gemini: { path: '.gemini/settings.json', key: 'mcpServers', prefix: '' },
  qwen: { path: '.qwen/settings.json', key: 'mcpServers', prefix: '' },
  cursor: { path: '.cursor/mcp.json', key: 'mcpServers', prefix: 'env:' },
  vscode: { path: '.vscode/mcp.json', key: 'servers', prefix: 'env:' },
};

export const serverNamed = (id: string): CatalogueServer | undefined => catalogue.find((server) => server.id === id);

export const unknownServer = (id: string): ReviewFinding =>
  error(
    'server_unknown',
    id,
    `${quoted(id)} is not in the catalogue.`,
    `Use one of ${catalogue.map(({ id }) => id).join(', ')}.`,
  );

export function entryFor(server: CatalogueServer, client: McpClient): Record<string, unknown> {
  const references = server.variables.map((name) => [name, `\${${clients[client].prefix}${name}}`]);
  return {
    command: 'npx',
    args: ['-y', `${server.package}@${server.version}`, ...server.args],
    ...(references.length > 0 && { env: Object.fromEntries(references) }),
  };
}

/** A dry run: it says what would be written, and writes nothing. */
export function createMcpInstallPlan({ servers: chosen, client = 'claude' }: McpSelection): PlannedInstall {
  const ids = [...new Set(entriesOf(chosen).map((id) => id.trim().toLowerCase()))];
  if (ids.length === 0) return assess([missing('servers', 'Name the servers that recommend_mcp_servers gave.')]);
  const unknown = ids.filter((id) => !serverNamed(id));
  if (unknown.length > 0) return assess(unknown.map(unknownServer));
  const servers = ids.flatMap((id) => serverNamed(id) ?? []);
  const { path, key } = clients[client];
  const config = { [key]: Object.fromEntries(servers.map((server) => [server.id, entryFor(server, client)])) };
  const variables = servers.flatMap((server) => server.variables);
  return { ...assess([]), plan: { servers: ids, client, path, config, variables } };
}

import { isDeepStrictEqual } from 'node:util';
import type { InstallPlanGiven, McpClient } from '@countersign/contracts/work-gate/mcp-install';
import type { Assessment, ReviewFinding } from '@countersign/contracts/work-gate/report';
import { assess, entriesOf, error, missing } from '../findings';
import { holdsSecret, quoted } from '../text/public-text';
import { clients, entryFor, serverNamed, unknownServer } from './install-plan';

const SHELL = /(?:^|[/\\])(?:(?:ba|z|da|fi|k)?sh|cmd|powershell|pwsh)(?:\.exe)?$|[;|&`<>]|\$\(|^(?:-c|--call)$/i;
const PLAN_AGAIN = 'Write only what create_mcp_install_plan returns.';

const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};

const altered = (where: string, message: string): ReviewFinding => error('config_altered', where, message, PLAN_AGAIN);

/** Any difference from the catalogue fails. The findings after the first only name the dangerous ones. */
function judgeEntry(id: string, entry: unknown, client: McpClient): ReviewFinding[] {
  const server = serverNamed(id);
  if (server && isDeepStrictEqual(entry, entryFor(server, client))) return [];
  const { command, args, env } = fieldsOf(entry);
  const words = [command, args].flat().filter((word) => typeof word === 'string');
  const literal = Object.values(fieldsOf(env)).some(
    (value) => typeof value === 'string' && !/^\$\{[\w:]+\}$/.test(value),
  );
  const findings = [server ? altered(id, 'This entry is not the one in the catalogue.') : unknownServer(id)];
  if (words.some((word) => SHELL.test(word))) {
    findings.push(error('shell_command', id, 'It runs through a shell.', PLAN_AGAIN));
  }
  if (server && !words.includes(`${server.package}@${server.version}`)) {
    const remedy = `Use ${server.package}@${server.version}.`;
    findings.push(error('version_not_pinned', id, 'It does not run the pinned package.', remedy));
  }
  if (literal || holdsSecret(words.join(' '))) {
    const remedy = 'Refer to an environment variable instead, and rotate the value if it is a credential.';
    findings.push(error('inline_secret', id, 'A value is written into the file.', remedy));
  }
  return findings;
}

/** Judges the configuration itself, since that is what runs, and holds the plan's own account against it. */
export function reviewMcpInstallPlan({ plan }: InstallPlanGiven): Assessment {
  const { client = 'claude', config = {}, path, servers } = plan ?? {};
  const expected = clients[client];
  const entries = Object.entries(fieldsOf(config[expected.key]));
  if (entries.length === 0)
    return assess([missing(`plan.config.${expected.key}`, 'Pass the plan that create_mcp_install_plan returned.')]);
  const listed = new Set(entriesOf(servers));
  const sameServers = !servers || isDeepStrictEqual(listed, new Set(entries.map(([id]) => id)));
  return assess([
    ...entries.flatMap(([id, entry]) => judgeEntry(id, entry, client)),
    ...Object.keys(config)
      .filter((key) => key !== expected.key)
      .map((key) => altered('plan.config', `It also sets ${quoted(key)}.`)),
    ...(sameServers ? [] : [altered('plan.servers', 'The configuration does not hold exactly the listed servers.')]),
    ...(path === undefined || path === expected.path ? [] : [altered('plan.path', `It must be ${expected.path}.`)]),
  ]);
}

import { describeRoles } from '@countersign/client/projects';
import type { Actor } from '@countersign/contracts/actor';
import type { Input, Output } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { type Command, InvalidArgumentError } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print, table } from '../output';
import { placedRoles } from '../placed-roles';
import { command, commaSeparated } from './options';
import { addPoolCommands } from './pools';
import { inProject } from './project-option';
import { addProjectCommands } from './projects';
import { addRepositoryCommands } from './repositories';

const ROLES = 'admin, assigner, worker, verifier or viewer, separated by commas';
const ROLES_IN = 'the one project in which --roles hold; without it, admin holds everywhere';

const renderActors = (actors: Actor[]): string =>
  table(
    ['NAME', 'ROLES', 'TEAM', 'MANAGER', 'FORGE USERS', 'TOKEN IDS'],
    actors.map(({ name, team, manager, forge_users, token_ids, ...member }) => [
      name,
      describeRoles(member),
      team,
      manager,
      forge_users?.join(','),
      token_ids.join(','),
    ]),
    'No actors.',
  );

const FORGE_USER = '--forge-user <users>';

type ActorOptions = OutputOptions & { forgeUser?: string[] };

function renderToken({ name, token, token_id, token_ids }: Output<'issue_token'>): string {
  if (!token) return `The token was lost on the way. Run \`countersign actor token ${name}\`.`;
  const revokes = token_ids.filter((id) => id !== token_id).map((id) => `  countersign actor revoke ${id}`);
  return [
    `The token of ${name}, with the id ${token_id}, which is shown only now:`,
    `  export COUNTERSIGN_TOKEN=${token}`,
    ...(revokes.length > 0 ? ['The older ones work until they are revoked:', revokes.join('\n')] : []),
  ].join('\n\n');
}

const renderPolicy = ({ gates, ...rest }: Policy): string =>
  [
    ...Object.entries({ ...rest, ...gates }).map(([name, value]) => `${name}: ${value}`),
    'Other gates are enforced, but for translation_missing, which is off.',
  ].join('\n');

function addActorCommands(actor: Command): void {
  inProject(command(actor, 'create <name>', 'create an agent or a person, and print its token'), ROLES_IN)
    .requiredOption('--roles <roles>', ROLES, commaSeparated)
    .option('--team <team>', 'at an outward stage, teammates cannot judge each other')
    .option('--manager <actor>', 'who hears of its escalations')
    .option(FORGE_USER, 'who it is on each forge, such as gitea:dana', commaSeparated)
    .action(async (name: string, { json, forgeUser, roles, ...fields }: ActorOptions & Input<'create_actor'>) =>
      print(
        { json },
        await call('create_actor', { ...fields, ...(await placedRoles(roles)), name, forge_users: forgeUser }),
        renderToken,
      ),
    );
  inProject(command(actor, 'update <name>', 'change an actor’s roles, team, manager or forge users'), ROLES_IN)
    .option('--roles <roles>', `${ROLES}; "" takes it out of --project`, commaSeparated)
    .option('--team <team>', '"" removes it')
    .option('--manager <actor>', '"" removes it')
    .option(FORGE_USER, '"" removes them', commaSeparated)
    .action(async (name: string, { json, roles, team, manager, forgeUser }: ActorOptions & Input<'update_actor'>) => {
      const change = {
        name,
        ...(await placedRoles(roles, name)),
        team: team === '' ? null : team,
        manager: manager === '' ? null : manager,
        forge_users: forgeUser?.filter(Boolean),
      };
      print({ json }, await call('update_actor', change), (updated) => renderActors([updated]));
    });
  inProject(command(actor, 'list', 'list the actors')).action(async (options: OutputOptions) =>
    print(options, await call('list_actors', {}), ({ actors }) => renderActors(actors)),
  );
  command(actor, 'token <name>', 'give an actor another token').action(async (name: string, options: OutputOptions) =>
    print(options, await call('issue_token', { name }), renderToken),
  );
  command(actor, 'revoke <token-id>', 'revoke a token').action(async (token_id: string, options: OutputOptions) =>
    print(options, await call('revoke_token', { token_id }), (holder) => renderActors([holder])),
  );
}

function gateMode(text: string, earlier: object = {}): object {
  const [code, mode] = text.split('=');
  if (code && mode) return { ...earlier, [code]: mode };
  throw new InvalidArgumentError('Write it as CODE=MODE, such as debt_marker_found=observe.');
}

async function policy({
  json,
  ...given
}: OutputOptions & { gate?: Policy['gates']; teamRule?: Policy['team_rule']; requireSteps?: boolean }): Promise<void> {
  const change = { gates: given.gate, team_rule: given.teamRule, require_steps: given.requireSteps };
  print(
    { json },
    await (Object.keys(given).length > 0 ? call('set_policy', change) : call('get_policy', {})),
    renderPolicy,
  );
}

export function addAdminCommands(program: Command): void {
  addActorCommands(program.command('actor').description('manage agents, people and their tokens'));
  addProjectCommands(program.command('project').description('keep several teams apart'));
  addRepositoryCommands(program.command('repo').description('manage the repositories that verifiers fetch from'));
  addPoolCommands(program.command('pool').description('manage which projects use which verifiers'));
  inProject(command(program, 'policy', 'show the policy, or change it'), 'default: default, else your only one')
    .option('--gate <code=mode>', 'off, observe, enforce or strict (repeatable)', gateMode)
    .option('--team-rule <mode>', 'enforce or observe')
    .option('--require-steps', 'take no claim on a task without a hard step')
    .option('--no-require-steps', 'take them again')
    .action(policy);
  command(program, 'whoami', 'show whose token is in use').action(async (options: OutputOptions) =>
    print(options, await call('whoami', {}), (me) => renderActors([me])),
  );
}

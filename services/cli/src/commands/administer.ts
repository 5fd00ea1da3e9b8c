import type { Input } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { type Command, InvalidArgumentError } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';
import { placedRoles } from '../placed-roles';
import { renderActors } from '../render/actors';
import { renderToken } from '../render/tokens';
import { addLoginCommands, addTokenCommands, type ExpiryOptions, expiryOption } from './identity';
import { command, commaSeparated } from './options';
import { addPoolCommands } from './pools';
import { inProject } from './project-option';
import { addProjectCommands } from './projects';
import { addRepositoryCommands } from './repositories';

const ROLES = 'admin, assigner, worker, verifier or viewer, separated by commas';
const ROLES_IN = 'the one project in which --roles hold; without it, admin holds everywhere';

const FORGE_USER = '--forge-user <users>';

type ActorOptions = ExpiryOptions & { forgeUser?: string[] };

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
    .addOption(expiryOption())
    .action(
      async (name: string, { json, forgeUser, roles, expiresIn, ...fields }: ActorOptions & Input<'create_actor'>) =>
        print(
          { json },
          await call('create_actor', {
            ...fields,
            ...(await placedRoles(roles)),
            name,
            forge_users: forgeUser,
            expires_in: expiresIn,
          }),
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
  addTokenCommands(actor);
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
  addLoginCommands(program);
  command(program, 'whoami', 'show whose token is in use').action(async (options: OutputOptions) =>
    print(options, await call('whoami', {}), (me) => renderActors([me])),
  );
}

import { type Command, Option } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';
import { renderActors } from '../render/actors';
import { renderToken, renderTokens } from '../render/tokens';
import { command } from './options';

export type ExpiryOptions = OutputOptions & { expiresIn?: string };

export const expiryOption = (): Option =>
  new Option('--expires-in <duration>', 'how long the token works, such as 2h or 30d');

/** The subcommands of `actor`. */
export function addTokenCommands(actor: Command): void {
  command(actor, 'token <name>', 'give an actor another token')
    .addOption(expiryOption())
    .option('--task <id>', 'hold it to this task, and by default to a week')
    .action(async (name: string, options: ExpiryOptions & { task?: string }) =>
      print(
        options,
        await call('issue_token', { name, expires_in: options.expiresIn, task_id: options.task }),
        renderToken,
      ),
    );
  command(actor, 'tokens [name]', 'list an actor’s tokens, or yours, with their last use').action(
    async (name: string | undefined, options: OutputOptions) =>
      print(options, await call('list_tokens', { name: name ?? (await call('whoami', {})).name }), renderTokens),
  );
  command(actor, 'revoke <token-id>', 'revoke a token').action(async (token_id: string, options: OutputOptions) =>
    print(options, await call('revoke_token', { token_id }), (holder) => renderActors([holder])),
  );
  command(actor, 'disable <name>', 'shut an actor out at once, with all its tokens and sessions')
    .option('--reason <text>', 'for the record')
    .action(async (name: string, { json, reason }: OutputOptions & { reason?: string }) =>
      print({ json }, await call('disable_actor', { name, reason }), (changed) => renderActors([changed])),
    );
  command(actor, 'enable <name>', 'let it in again').action(async (name: string, options: OutputOptions) =>
    print(options, await call('enable_actor', { name }), (changed) => renderActors([changed])),
  );
}

export function addLoginCommands(program: Command): void {
  command(program, 'login [url]', 'sign in to a server through its single sign-on')
    .option('--issuer <name>', 'where, if the server trusts several')
    .action(async (url: string | undefined, options: OutputOptions) =>
      (await import('../login/login')).login(url, options),
    );
  command(program, 'logout [url]', 'revoke and forget the token of `login`').action(
    async (url: string | undefined, options: OutputOptions) => (await import('../login/login')).logout(url, options),
  );
  command(program, 'rotate', 'replace the token of COUNTERSIGN_TOKEN or COUNTERSIGN_TOKEN_FILE').action(
    async (options: OutputOptions) => (await import('../login/rotate')).rotate(options),
  );
  command(program, 'exchange', 'trade the JWT in use for a short token')
    .addOption(expiryOption())
    .option('--task <id>', 'hold it to this task')
    .action(async (options: ExpiryOptions & { task?: string }) =>
      print(
        options,
        await call('exchange_token', { expires_in: options.expiresIn, task_id: options.task }),
        renderToken,
      ),
    );
}

import { accessSync, constants, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Problem } from '@countersign/contracts/problem';
import { tokenId } from '@countersign/contracts/token';
import { findTarget, givenToken, withClient } from '../connection';
import { UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { renderToken } from '../render/tokens';

export async function rotate(options: OutputOptions): Promise<void> {
  // `up`, `init` and `login` keep their tokens themselves, and would be left with a dead one.
  if (!givenToken()) throw new UsageError('Set COUNTERSIGN_TOKEN or COUNTERSIGN_TOKEN_FILE to the token to replace.');
  const target = await findTarget();
  const file = target.tokenFile && realpathSync(target.tokenFile);
  if (file) accessSync(dirname(file), constants.W_OK);
  const { token, ...rotated } = await withClient((client) => client.call('rotate_token', {}), target);
  if (!token)
    throw new Problem('E_UNAVAILABLE', 'The answer with the new token was lost. Run this again within a minute.');
  if (file) {
    writeFileSync(`${file}.new`, `${token}\n`, { mode: statSync(file).mode, flush: true });
    renameSync(`${file}.new`, file);
    print(options, rotated, ({ token_id }) => `${target.tokenFile} holds the new token, with the id ${token_id}.`);
  } else print(options, { ...rotated, token }, (answer) => renderToken({ ...answer, token_ids: [] }));
  // The new token is safe now, so the old one needs no overlap.
  const old = { url: target.url, token: target.token };
  await withClient((client) => client.call('revoke_token', { token_id: tokenId(old.token) }), old);
}

import type { Input, Output } from '@countersign/contracts/operations';
import { LOGIN_SECONDS } from '@countersign/contracts/questions';
import type { Client } from './client';

/** A fetch that fails is made again later as a whole, so this does not wait out an outage. */
export async function fetchLogin(
  tasks: Client,
  input: Input<'get_fetch_login'>,
  signal: AbortSignal,
): Promise<Output<'get_fetch_login'>['login']> {
  return (await tasks.call('get_fetch_login', input, { retrySeconds: 0, timeoutSeconds: LOGIN_SECONDS + 5, signal }))
    .login;
}

import { spawn } from 'node:child_process';
import { inert } from '@countersign/client/inert';
import type { Output } from '@countersign/contracts/operations';
import { Problem, type ProblemDetails } from '@countersign/contracts/problem';
import type { StartedSignIn } from '@countersign/contracts/sign-in';
import { tokenId } from '@countersign/contracts/token';
import { findTarget, findUrl, requireHttpUrl, withClient } from '../connection';
import { UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { listenForAnswer } from './await-answer';
import { findLogin, type Login, saveLogin, serverOf } from './saved-logins';

/** These routes take no token, so they are no operations. */
async function ask<Answer>(url: string, path: string, body?: object): Promise<Answer> {
  const post = body && { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await fetch(`${url}/sign-in/${path}`, { ...post, redirect: 'error' }).catch((error: Error) => {
    throw new Problem(
      'E_UNAVAILABLE',
      `No answer from Countersign at ${url}: ${((error.cause ?? error) as Error).message}`,
    );
  });
  const type = response.headers.get('content-type') ?? '';
  if (type.startsWith('application/problem+json')) throw Problem.from((await response.json()) as ProblemDetails);
  if (response.ok && type.startsWith('application/json')) return (await response.json()) as Answer;
  throw new UsageError(`${url} answered with status ${response.status}, and not as Countersign does.`);
}

async function onlyIssuer(url: string): Promise<string> {
  const { issuers } = await ask<{ issuers: string[] }>(url, 'issuers');
  if (issuers.length > 1) throw new UsageError(`Say where you sign in, with --issuer: ${issuers.join(', ')}.`);
  if (issuers[0] !== undefined) return issuers[0];
  throw new UsageError(`${url} has no single sign-on. Ask an admin for a token, and set COUNTERSIGN_TOKEN.`);
}

/** The address is printed too, so a machine without a browser loses nothing. */
function openBrowser(address: string): void {
  if (!process.stderr.isTTY || !/^https?:\/\//.test(address)) return;
  const program = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(program, [address], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

async function signIn(url: string, issuer: string): Promise<Output<'exchange_token'>> {
  const listener = await listenForAnswer();
  try {
    const started = await ask<StartedSignIn>(url, 'attempts', { issuer, port: listener.port });
    const answer = listener.answerWith(started.state);
    console.error(inert(`Sign in at:\n\n  ${started.url}\n`));
    console.error(
      'If your browser is on another machine, it ends at a page that does not load. Paste that address here.',
    );
    openBrowser(started.url);
    return await ask(url, 'tokens', { attempt: started.attempt, answer: await answer });
  } finally {
    listener.close();
  }
}

/** A token that no longer works needs no revoking. */
async function revoke(login: Login): Promise<void> {
  await withClient((client) => client.call('revoke_token', { token_id: tokenId(login.token) }), login).catch(
    (error: unknown) => {
      if (!(error instanceof Problem && error.code === 'E_UNAUTHENTICATED')) throw error;
    },
  );
}

export async function login(given: string | undefined, options: OutputOptions & { issuer?: string }): Promise<void> {
  const url = serverOf(given === undefined ? await findUrl() : requireHttpUrl(given, 'The server'));
  const { token, ...signedIn } = await signIn(url, options.issuer ?? (await onlyIssuer(url)));
  const earlier = findLogin(url);
  saveLogin(url, token);
  if (earlier) await revoke(earlier);
  print(options, signedIn, ({ name, expires_at }) => `You are ${name} at ${url} until ${expires_at}.`);
  if ((await findTarget()).token !== token)
    console.error(`Commands use this login once COUNTERSIGN_URL is ${url}, and no variable gives another token.`);
}

export async function logout(given: string | undefined, options: OutputOptions): Promise<void> {
  const saved = findLogin(given ?? process.env.COUNTERSIGN_URL);
  if (saved) {
    // A token that could not be revoked is kept, so that this can be run again.
    await revoke(saved);
    saveLogin(saved.url);
  }
  print(options, { url: saved?.url }, ({ url }) => (url ? `You are signed out of ${url}.` : 'You are not signed in.'));
}

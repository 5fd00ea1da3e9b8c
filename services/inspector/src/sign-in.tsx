import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { currentSession, leaveForIssuer, listIssuers, returnFromIssuer, signIn, whySessionEnded } from './api';

interface Props {
  link?: string | null;
  /** What an issuer sent the browser back with. */
  answer?: string | null;
  next: string;
}

export function SignIn({ link, answer, next }: Props): VNode {
  const [error, setError] = useState<string>();
  const [issuers, setIssuers] = useState<string[]>([]);
  const fail = ({ message }: Error): void => setError(message);
  const enter = (proof: Parameters<typeof signIn>[0]): Promise<void> =>
    signIn(proof).then(() => location.replace(next), fail);
  useEffect(() => {
    if (link) void enter({ link });
    else if (answer) returnFromIssuer(answer).then((view) => location.replace(view), fail);
  }, [link, answer]);
  useEffect(() => void listIssuers().then((found) => setIssuers(found.issuers), fail), []);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const pasted = String(new FormData(event.target as HTMLFormElement).get('token')).trim();
    const pastedLink = /[?]link=(\S+)$/.exec(pasted)?.[1];
    void enter(pastedLink ? { link: pastedLink } : { token: pasted });
  }

  if ((link || answer) && !error) return <p class="empty">Signing in…</p>;
  const trouble = error ?? whySessionEnded();
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <img src="inspector/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Countersign</h1>
        {issuers.map((issuer) => (
          <button type="button" class="primary" onClick={() => leaveForIssuer(issuer, next).catch(fail)}>
            Continue with {issuer}
          </button>
        ))}
        <p class="muted">
          Run <code>countersign open</code> for a one-time link, or paste your token.
        </p>
        <label>
          Token or link
          <input name="token" type="password" autocomplete="current-password" required autofocus />
        </label>
        {trouble && (
          <p class="callout bad" role="alert">
            {trouble}
          </p>
        )}
        <button class={issuers.length > 0 ? undefined : 'primary'}>Sign in</button>
        {currentSession() && <a href={next}>Go on with this browser’s current session</a>}
      </form>
    </main>
  );
}

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { currentSession, signIn, whySessionEnded } from './api';

export function SignIn({ link, next }: { link: string | null; next: string }): VNode {
  const [error, setError] = useState<string>();
  const enter = (proof: Parameters<typeof signIn>[0]): Promise<void> =>
    signIn(proof).then(
      () => location.replace(next),
      ({ message }: Error) => setError(message),
    );
  useEffect(() => {
    if (link) void enter({ link });
  }, [link]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const pasted = String(new FormData(event.target as HTMLFormElement).get('token')).trim();
    const pastedLink = /[?]link=(\S+)$/.exec(pasted)?.[1];
    void enter(pastedLink ? { link: pastedLink } : { token: pasted });
  }

  if (link && !error) return <p class="empty">Signing in…</p>;
  const trouble = error ?? whySessionEnded();
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <img src="inspector/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Countersign</h1>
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
        <button class="primary">Sign in</button>
        {currentSession() && <a href={next}>Go on with this browser’s current session</a>}
      </form>
    </main>
  );
}

import { findSecrets } from './secrets/find-secrets';

/** Replaces each credential with `[REDACTED]`, in linear time. Redacting twice changes nothing more. */
export function redact(text: string): string {
  let clean = '';
  let from = 0;
  for (const { start, end } of findSecrets(text)) {
    clean += `${text.slice(from, start)}[REDACTED]`;
    from = end;
  }
  return from === 0 ? text : clean + text.slice(from);
}

import { findSecrets } from './secrets/find-secrets';

const MARK = '[REDACTED]';

/** Replaces each credential with `[REDACTED]`, in linear time. Redacting twice changes nothing more. */
export const redact = (text: string): string => replaceSecrets(text, () => MARK);

/** The lines of a text, redacted. A credential of several lines leaves as many, so each line keeps its number. */
export const redactLines = (text: string): string[] =>
  replaceSecrets(text, (secret) => secret.replace(/[^\r\n]+/g, MARK)).split('\n');

function replaceSecrets(text: string, replacement: (secret: string) => string): string {
  let clean = '';
  let from = 0;
  for (const { start, end } of findSecrets(text)) {
    clean += text.slice(from, start) + replacement(text.slice(start, end));
    from = end;
  }
  return from === 0 ? text : clean + text.slice(from);
}

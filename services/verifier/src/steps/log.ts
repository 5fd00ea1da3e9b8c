import { stripVTControlCharacters } from 'node:util';
import { limits } from '@countersign/contracts/limits';
import { redact } from '@countersign/gates/redact';

/** Shorter values, such as `true` or `prod`, are settings; hiding them would make a log unreadable. */
const SHORTEST_SECRET = 6;
/** Redaction sees this much past each cut, so that a credential which straddles one is still recognised. */
const MARGIN = 16 * 1024;

/** The start and the end of a text that is longer than `maxBytes`. The end gets more, since errors come last. */
export function excerpt(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  const marker = '\n[…]\n';
  const room = Math.max(0, maxBytes - Buffer.byteLength(marker));
  const head = Buffer.from(text.slice(0, room)).subarray(0, Math.floor(room / 4));
  const tail = Buffer.from(text.slice(text.length - room));
  const end = tail.subarray(Math.max(0, tail.length - (room - head.length)));
  // A character that was cut in two decodes as U+FFFD.
  return `${head.toString().replace(/\uFFFD$/, '')}${marker}${end.toString().replace(/^\uFFFD+/, '')}`;
}

/** Output that is safe to store and to print: no control characters, credentials or `secrets`, and of bounded size. */
export function cleanLog(text: string, secrets: string[] = [], maxBytes: number = limits.stepLogBytes): string {
  let clean = stripVTControlCharacters(excerpt(text, maxBytes + 4 * MARGIN))
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .toWellFormed();
  for (const secret of secrets.flatMap(formsOf).sort((a, b) => b.length - a.length)) {
    clean = clean.replaceAll(secret, '[REDACTED]');
  }
  return excerpt(redact(clean), maxBytes);
}

/** The spellings in which programs print a value by accident. */
function formsOf(secret: string): string[] {
  if (secret.length < SHORTEST_SECRET) return [];
  const base64 = Buffer.from(secret).toString('base64');
  const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [...forms, base64, base64.slice(0, -4), ...secret.split(/\r?\n/)].filter(
    (form) => form.length >= SHORTEST_SECRET,
  );
}

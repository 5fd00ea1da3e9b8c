import { stripVTControlCharacters } from 'node:util';
import { excerpt } from '@countersign/contracts/excerpt';
import { limits } from '@countersign/contracts/limits';
import { redact } from '@countersign/gates/redact';

/** Shorter values, such as `true` or `prod`, are settings; hiding them would make a log unreadable. */
const SHORTEST_SECRET = 6;
/** Redaction sees this much past each cut, so that a credential which straddles one is still recognised. */
const MARGIN = 16 * 1024;

/** Output that is safe to store and to print: no control characters, credentials or `secrets`, and of bounded size. */
export function cleanLog(text: string, secrets: string[] = [], maxBytes: number = limits.stepLogBytes): string {
  const clean = stripVTControlCharacters(excerpt(text, maxBytes + 4 * MARGIN))
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .toWellFormed();
  return excerpt(redact(hiderOf(secrets)(clean)), maxBytes);
}

/** Takes these very secrets out of a text, whether or not they look like credentials. */
export function hiderOf(secrets: string[]): (text: string) => string {
  const forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((clean, form) => clean.replaceAll(form, '[REDACTED]'), text);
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

import { gateOnNew, keyOf } from '../change';
import { findSecrets, type Secret } from '../secrets/find-secrets';
import type { Source } from '../source/source';
import { describeSecret } from './secrets';

/** Manuals show made-up values that look real. */
const MANUAL = /\.(?:mdx?|rst|adoc)$/i;

/** In a program a credential is a literal. Only the shell writes one without quotes. */
const isIdentifier = ({ code, language }: Source, { start }: Secret): boolean =>
  !/[" ]/.test(code.charAt(start)) && !language?.files.test('.sh');

function counts(source: Source, secret: Secret): boolean {
  if (secret.confidence !== 'likely') return secret.confidence === 'certain';
  return !source.isTestCode(secret.start) && !isIdentifier(source, secret);
}

/** Credentials in a file of any type. */
export const newSecrets = gateOnNew((source) =>
  findSecrets(source.text)
    .filter((secret) => counts(source, secret))
    .map((secret) => ({
      ...describeSecret(secret),
      offset: secret.start,
      warning: secret.confidence === 'likely' && MANUAL.test(source.path),
      key: keyOf(source.text.slice(secret.start, secret.end)),
    })),
);

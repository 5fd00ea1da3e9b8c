import { MOST_FINDINGS, type Sighting } from '../policy';
import { findSecrets, type Secret } from '../secrets/find-secrets';

/** Says what kind of secret it is, and quotes nothing. */
export const describeSecret = ({ rule }: Secret): Omit<Sighting, 'path' | 'line'> => ({
  code: 'secret_found',
  rule,
  message: `This looks like a credential (${rule.replaceAll('_', ' ')}).`,
  remedy:
    'Remove it, also from earlier commits, and read it from the environment or a secret store. If it is real, revoke it.',
});

/** Credentials in a summary or a log. */
export function secretsInText(path: string, text: string): Sighting[] {
  const secrets = findSecrets(text).filter(({ confidence }) => confidence !== 'unlikely');
  let [line, at] = [1, 0];
  return secrets.slice(0, MOST_FINDINGS).map((secret) => {
    for (; at < secret.start; at++) if (text[at] === '\n') line++;
    return { ...describeSecret(secret), path, line };
  });
}

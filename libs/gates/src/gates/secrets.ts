import { hash } from 'node:crypto';
import { isTestPath } from '../paths';
import type { Sighting } from '../policy';
import { findSecrets } from '../secrets/find-secrets';
import { Lines } from '../source/lines';

/** Credentials in any text. `key` identifies a secret without holding it. */
export function secretsInText(path: string, text: string): (Sighting & { key: string })[] {
  const secrets = findSecrets(text).filter(
    ({ confidence }) => confidence === 'certain' || (confidence === 'likely' && !isTestPath(path)),
  );
  if (secrets.length === 0) return [];
  const lines = new Lines(text);
  return secrets.map(({ rule, start, end }) => ({
    code: 'secret_found',
    rule,
    path,
    line: lines.numberAt(start),
    key: hash('sha256', text.slice(start, end).replace(/\s/g, '')),
    message: `This looks like a credential (${rule.replaceAll('_', ' ')}).`,
    remedy:
      'Remove it, also from earlier commits, and read it from the environment or a secret store. If it is real, revoke it.',
  }));
}

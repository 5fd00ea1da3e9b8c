import { createPrivateKey } from 'node:crypto';
import { HttpUrl } from '@countersign/runtime/json-setting';
import { z } from 'zod';

const KEY = 'must be the text of the App’s .pem file, with \\n for each line’s end';

function isRsaKey(pem: string): boolean {
  try {
    return createPrivateKey(pem).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

/** The url has no default, so that what was signed for an Enterprise Server never goes to github.com by an omission. */
export const githubSettings = {
  type: z.literal('github'),
  url: HttpUrl.regex(
    /^https?:\/\/api\.[^/]+\/?$|\/api\/v3\/?$/,
    'must be the API’s: https://api.github.com, or https://HOST/api/v3 for an Enterprise Server',
  ),
  app_id: z.int('must be the App ID, a number').positive(),
  private_key: z.string(KEY).refine(isRsaKey, KEY),
};

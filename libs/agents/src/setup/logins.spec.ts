import { afterEach, expect, it, vi } from 'vitest';
import { ownReviewer, withoutRefreshTokens } from './logins';

afterEach(() => void vi.unstubAllEnvs());

it('gives a reviewer its own CLI’s login, from wherever that is kept, and no other secret', () => {
  const shell = { CODEX_HOME: '/keys', OPENAI_API_KEY: 'its own', ANTHROPIC_API_KEY: 'another’s', NPM_TOKEN: 'npm’s' };
  for (const [name, value] of Object.entries(shell)) vi.stubEnv(name, value);
  const { env, logins } = ownReviewer('codex')!;
  expect(Object.keys(shell).filter((name) => name in env)).toEqual(['OPENAI_API_KEY']);
  expect(logins).toMatchObject({ '.codex/auth.json': '/keys/auth.json' });
});

it('withholds refresh tokens, however they are spelt', () =>
  expect(withoutRefreshTokens('{"accessToken":"a","refreshToken":"b","tokens": {"refresh_token": "c"}}')).toBe(
    '{"accessToken":"a","refreshToken":"withheld","tokens": {"refresh_token": "withheld"}}',
  ));

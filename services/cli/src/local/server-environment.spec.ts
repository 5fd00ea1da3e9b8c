import { findToolchains } from '@countersign/sandbox/toolchains';
import { mirrorSettings } from '@countersign/verifier/network/mirror-settings';
import { allowedHosts } from '@countersign/verifier/network/registries';
import { expect, it } from 'vitest';
import { serverEnvironment } from './server-environment';

it('keeps toolchains, registries and pool settings, and of secrets only those that a setting names', () => {
  const kept = {
    PATH: '/opt/go/bin:/usr/bin',
    JAVA_HOME: '/opt/java',
    TZ: 'Asia/Tokyo',
    GOPROXY: 'http://10.0.0.5:3000',
    HTTPS_PROXY: 'http://me:needed@proxy.test',
    COUNTERSIGN_LEND_ENV: 'A, STAGING_KEY',
    STAGING_KEY: 'lent',
  };
  const secrets = { AWS_SECRET_ACCESS_KEY: 's', NPM_TOKEN: 's', COUNTERSIGN_TOKEN: 's', NODE_OPTIONS: '--inspect' };
  expect(serverEnvironment({ ...kept, ...secrets, PIP_INDEX_URL: 'https://me:p@ss@pypi.test/simple' })).toEqual({
    ...kept,
    PIP_INDEX_URL: 'https://withheld@pypi.test/simple',
  });
});

it('adds a later shell to an earlier one, and is the same for the same shell', () => {
  const first = serverEnvironment({ PATH: '/a:.:/usr/bin', COUNTERSIGN_ALLOW_HOSTS: 'git.test', TZ: 'UTC' });
  const shell = { PATH: '/b:/usr/bin', TZ: '' };
  const second = serverEnvironment(shell, first);
  expect(second).toEqual({ PATH: '/b:/usr/bin:/a', COUNTERSIGN_ALLOW_HOSTS: 'git.test' });
  expect(serverEnvironment(shell, second)).toEqual(second);
});

it('keeps the files that settings name by their whole paths', () => {
  expect(serverEnvironment({ COUNTERSIGN_FORGES_FILE: 'forges.json', COUNTERSIGN_WEBHOOKS_FILE: '' })).toEqual({
    COUNTERSIGN_FORGES_FILE: `${process.cwd()}/forges.json`,
  });
});

it('keeps each variable that the verifier looks up by name', () => {
  const asked: Record<string, string> = {};
  const watched = new Proxy<NodeJS.ProcessEnv>(
    {},
    {
      get(_, name: string) {
        asked[name] = '/a';
        return name === 'PATH' ? process.env.PATH : undefined;
      },
    },
  );
  findToolchains(watched, [], '/home');
  allowedHosts({ environment: watched, setupEnv: [], allowHosts: [] });
  mirrorSettings(watched);
  expect(asked).toHaveProperty('CARGO_HOME');
  expect(serverEnvironment(asked)).toEqual(asked);
});

import { rm } from 'node:fs/promises';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { expect, it, onTestFinished } from 'vitest';
import { tempFolder } from '../testing/context';
import { mirrorSettings } from './mirror-settings';

async function settingsWith(files: Record<string, string>) {
  const HOME = await tempFolder();
  onTestFinished(() => rm(HOME, { recursive: true }));
  for (const [path, bytes] of Object.entries(files)) await writeInside(HOME, path, { bytes });
  return mirrorSettings({ HOME });
}

it("copies the worker's mirrors, and none of their passwords", async () => {
  const { maven, files, folders } = await settingsWith({
    '.m2/settings.xml': `\uFEFF<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
      <localRepository>/srv/SECRET</localRepository>
      <mirrors><mirror><id>shop</id><mirrorOf>*,!own</mirrorOf><url>https://me:SECRET@maven.test/a&amp;b</url></mirror></mirrors>
      <servers><server><id>shop</id><password>SECRET</password></server>
        <server><id>own</id><username>me</username><password>\${env.OWN}</password><passphrase>SECRET</passphrase></server></servers>
      <profiles><profile><id>own</id><properties><gpg.passphrase>SECRET</gpg.passphrase></properties>
        <repositories><repository><id>own</id><url>file:///srv/our%20jars</url></repository></repositories></profile></profiles>
    </settings>`,
    '.bundle/config': '---\r\nBUNDLE_MIRROR__ALL: "https://gems.test"\r\nBUNDLE_GEMS__TEST: "me:SECRET"\r\n',
    '.config/composer/config.json': JSON.stringify({
      config: { 'github-oauth': { 'github.com': 'SECRET' } },
      repositories: {
        packagist: { type: 'composer', url: 'https://me:SECRET@php.test', options: { header: 'SECRET' } },
      },
    }),
    '.nuget/NuGet/NuGet.Config': `<configuration><packageSources><add key="own" value="/srv/nuget"/></packageSources>
      <packageSourceCredentials><own><add key="ClearTextPassword" value="SECRET"/></own></packageSourceCredentials></configuration>`,
  });
  expect(JSON.stringify([maven, files])).not.toContain('SECRET');
  expect(maven).toContain('<mirror><id>shop</id><url>https://maven.test/a&#38;b</url><mirrorOf>*,!own</mirrorOf>');
  expect(maven).toContain(
    '<servers><server><id>own</id><username>me</username><password>${env.OWN}</password></server>',
  );
  expect(files).toEqual({
    '.gradle/init.d/mirror.gradle': expect.stringContaining("url = 'https://maven.test/a&b'"),
    '.bundle/config': '---\nBUNDLE_MIRROR__ALL: "https://gems.test"\n',
    '.composer/config.json': expect.stringContaining('{"packagist":{"type":"composer","url":"https://php.test"}}'),
    '.nuget/NuGet/NuGet.Config': expect.stringContaining('<add key="own" value="/srv/nuget"/>'),
  });
  expect(folders).toEqual(['/srv/our jars', '/srv/nuget']);
});

it('takes nothing from settings that are malformed', async () => {
  const { files, folders } = await settingsWith({ '.m2/settings.xml': '<settings>', '.composer/config.json': '{' });
  expect([files, folders]).toEqual([{}, []]);
});

it('copies the registries of npm, pip, Go and Cargo that need no login', async () => {
  const { files } = await settingsWith({
    '.npmrc': 'registry=https://npm.test/\r\n@own:registry=https://own.test/\r\n//own.test/:_authToken=SECRET\r\n',
    '.config/pip/pip.conf': '[install]\nindex-url = https://pip.test\nextra-index-url = https://me:SECRET@own.test\n',
    '.config/go/env': 'GOPROXY=https://go.test\nGOFLAGS=-tags=SECRET\n',
    '.cargo/config.toml':
      '[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+https://rust.test/"\ntoken = "SECRET"\n',
  });
  expect(files).toEqual({
    '.npmrc': 'registry=https://npm.test/\n',
    '.config/pip/pip.conf': '[global]\nindex-url = https://pip.test\n',
    '.config/go/env': 'GOPROXY=https://go.test\n',
    '.cargo/config.toml': expect.stringMatching(/replace-with = "own"\s+\[registries.own]\sindex = "sparse\S+"\s*$/),
  });
});

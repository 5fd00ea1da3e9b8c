import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { closedFolder } from '@countersign/local/testing/processes';
import { expect, it } from 'vitest';
import { forgesFile, readForges } from './forges';

const FORGE = {
  name: 'gitea',
  type: 'gitea',
  url: 'http://git.example.test',
  token: 'hush-token',
  secret: 'hush-hush-hush-hush',
  repositories: { shop: 'acme/shop' },
};
const json = (changes = {}) => JSON.stringify([{ ...FORGE, ...changes }], null, 2);

function dataWith(content: string | Buffer) {
  const data = closedFolder();
  writeFileSync(forgesFile(data), content);
  return data;
}

function mistakeIn(data: string, env = {}) {
  try {
    readForges(data, env);
  } catch (error) {
    expect((error as Error).message).not.toContain('hush');
    return (error as Error).message.replaceAll(`${data}/`, '');
  }
}

it('finds none where none is given, also before the data folder exists', () => {
  expect(
    readForges(join(closedFolder(), 'new'), { COUNTERSIGN_FORGES: '', COUNTERSIGN_FORGES_FILE: '' }),
  ).toBeUndefined();
});

it('reads the same forges from the variable and from a file, however that was saved', () => {
  const { digest } = readForges(closedFolder(), { COUNTERSIGN_FORGES: json() })!;
  const windows = `\uFEFF${json().replaceAll('\n', '\r\n')}`;
  for (const content of [json(), windows, Buffer.from(windows, 'utf16le')]) {
    const data = dataWith(content);
    const expected = { names: ['gitea'], digest, file: forgesFile(data) };
    expect(readForges(data, {})).toMatchObject(expected);
    for (const folder of [data, closedFolder()])
      expect(readForges(folder, { COUNTERSIGN_FORGES_FILE: forgesFile(data) })).toMatchObject(expected);
  }
  expect(readForges(dataWith(json({ token: 'new' })), {})!.digest).not.toBe(digest);
});

it.each([
  ['forges.json is not JSON at line 1, column 1: value expected', '', {}],
  ['forges.json is not JSON at line 7, column 5: comma expected', json().replace('token",', 'token"'), {}],
  ['forges.json: must be a list', JSON.stringify(FORGE), {}],
  ['forges.json/0/secret: must have at least 16', json({ secret: 'hush' }), {}],
  ['forges.json names the pool forks', json({ outsiders_pool: 'forks' }), {}],
  ['Both COUNTERSIGN_FORGES and forges.json', json(), { COUNTERSIGN_FORGES: json() }],
  ['Both COUNTERSIGN_FORGES_FILE and forges.json', json(), { COUNTERSIGN_FORGES_FILE: 'other.json' }],
  ['COUNTERSIGN_FORGE_PORT must be a number', json(), { COUNTERSIGN_FORGE_PORT: '0' }],
  ['COUNTERSIGN_FORGE_HOST must be an IP address', json(), { COUNTERSIGN_FORGE_HOST: 'http://all' }],
])('says %s', (message, content, env) => expect(mistakeIn(dataWith(content), env)).toContain(message));

it('says why a file cannot be read', () => {
  const [linked, nested] = [closedFolder(), closedFolder()];
  symlinkSync('gone', forgesFile(linked));
  mkdirSync(forgesFile(nested));

  expect(mistakeIn(linked)).toBe('Could not read forges.json: there is no such file.');
  expect(mistakeIn(nested)).toBe('Could not read forges.json: it is a folder.');
  expect(mistakeIn(closedFolder(), { COUNTERSIGN_FORGES_FILE: json() })).toContain('takes a path');
});

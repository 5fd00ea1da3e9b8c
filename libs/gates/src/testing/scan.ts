import { hash } from 'node:crypto';
import type { GateSettings } from '@countersign/contracts/finding';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { scanChanges } from '../scan-changes';

export const defaults: GateSettings = { modes: {}, waivers: [], scopes: [] };

export const file = (path: string, after: string, before = ''): ChangedFile => ({
  path,
  status: before ? (after ? 'modified' : 'deleted') : 'added',
  before,
  after,
});

export const scan = (changes: ChangedFile[], settings: Partial<GateSettings> = {}) =>
  scanChanges(changes, { ...defaults, ...settings });

/** The rules that block a change to one file. */
export const blocks = async (path: string, after: string, before = '') =>
  (await scan([file(path, after, before)])).filter(({ blocking }) => blocking).map(({ rule }) => rule);

/** Letters and digits that look generated. Fake secrets are built from them, so that no file holds one. */
export const noise = (length: number, seed = 0) =>
  Array.from({ length: Math.ceil(length / 60) }, (_, block) => hash('sha512', `${seed}.${block}`, 'base64'))
    .join('')
    .replace(/[^A-Za-z\d]/g, '')
    .slice(0, length);

export const privateKey = (kind = 'RSA ') =>
  [
    `-----BEGIN ${kind}PRIVATE KEY-----`,
    noise(64, 1),
    noise(64, 2),
    `${noise(18, 3)}==`,
    `-----END ${kind}PRIVATE KEY-----`,
  ].join('\n');

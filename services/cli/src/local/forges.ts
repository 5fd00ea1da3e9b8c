// The forges that `up` follows: those of the variables, or of a file in the data folder.
import { hash } from 'node:crypto';
import { chmodSync, lstatSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseForges } from '@countersign/forge/parse-forges';
import type { Connection } from '@countersign/local/connection';
import { askedAddress } from '@countersign/local/forge-address';
import type { LocalForges } from '@countersign/local/start-local';
import { textOrFile } from '@countersign/runtime/json-setting';

const SETTING = 'COUNTERSIGN_FORGES';

export const forgesFile = (data: string): string => join(data, 'forges.json');

/** A link that leads nowhere is found too, since whoever made it meant there to be a forge. */
const entryAt = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

function fileToRead(data: string, env: NodeJS.ProcessEnv): string | undefined {
  const own = resolve(forgesFile(data));
  const named = env.COUNTERSIGN_FORGES_FILE ? resolve(env.COUNTERSIGN_FORGES_FILE) : undefined;
  if (!entryAt(own)) return named;
  const rival = env[SETTING] ? SETTING : named && named !== own && `${SETTING}_FILE`;
  if (rival) throw new Error(`Both ${rival} and ${own} give forges. Remove the file, or start with \`${rival}=\`.`);
  return own;
}

/** Throws what is wrong with the settings, and never quotes them. */
export function readForges(data: string, env: NodeJS.ProcessEnv): LocalForges | undefined {
  const file = fileToRead(data, env);
  const text = textOrFile(SETTING, { ...env, COUNTERSIGN_FORGES_FILE: file });
  if (text === undefined) return undefined;
  const source = file ?? SETTING;
  const forges = parseForges(text, source);
  const absent = forges
    .flatMap(({ pool, outsiders_pool = pool }) => [pool, outsiders_pool])
    .find((pool) => pool !== undefined && pool !== 'default');
  if (absent) throw new Error(`${source} names the pool ${absent}, and \`up\` runs only the pool default.`);
  const digest = hash('sha256', JSON.stringify([forges, askedAddress(env)]));
  return { names: forges.map(({ name }) => name), text, file, digest };
}

/** An editor leaves a new file open to every user, and this one holds tokens. */
export function closeForgesFile(data: string): void {
  const entry = entryAt(forgesFile(data));
  if (entry?.isFile() && entry.mode & 0o077 && entry.uid === process.getuid?.()) chmodSync(forgesFile(data), 0o600);
}

/** Whether the server runs with these very forges, or with none if there are none. */
export const isFollowing = ({ forge }: Connection, forges: LocalForges | undefined): boolean =>
  forge?.digest === forges?.digest;

export function whyNoWebhooks({ forge }: Connection): string | undefined {
  if (!forge?.displaced_from) return undefined;
  return `Port ${forge.displaced_from} was taken, so webhooks that are sent there are lost, and pull requests are only polled. Free it and start again, or set COUNTERSIGN_FORGE_PORT.`;
}

import { createPublicKey } from 'node:crypto';
import { open } from 'node:fs/promises';
import { checkExport } from '@countersign/audit/check-export';
import { readLog } from '@countersign/audit/read-log';
import type { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import type { Audit } from '@countersign/contracts/record';

/** Writes the log up to a fresh checkpoint, and checks it on the way as its reader will. */
export async function exportLog(client: Client, path: string): Promise<Audit> {
  const { anchored, checkpoint, public_key, warning } = await client.call('get_audit_status', { fresh: true });
  if (!anchored || !public_key) throw new Problem('E_UNAVAILABLE', `An export needs a checkpoint. ${warning}`);
  // A member of one project among several is refused the log, and must not be left with the start of an export.
  await client.call('read_log', { limit: 1 });
  const file = await open(path, 'w');
  const written = async (lines: string[]): Promise<string[]> => {
    await file.appendFile(`${lines.join('\n')}\n`);
    return lines;
  };
  async function* lines(upTo: number): AsyncGenerator<string[]> {
    yield written([JSON.stringify(checkpoint)]);
    for await (const { texts } of readLog(client, 0, upTo)) yield written(texts);
  }
  return checkExport(lines(anchored.position), createPublicKey(public_key)).finally(() => file.close());
}

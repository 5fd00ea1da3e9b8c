import type { KeyObject } from 'node:crypto';
import type { Audit, Checkpoint, Fault } from '@countersign/contracts/record';
import { ChainCheck, fault } from './chain-check';
import { openCheckpoint } from './checkpoint';
import { Unproven } from './dsse';

export const auditOf = (
  checked: number,
  found: Fault | undefined,
): Pick<Audit, 'ok' | 'checked' | 'broken_at' | 'fault'> => ({
  ok: !found,
  checked: found && found.kind !== 'projection' ? found.position - 1 : checked,
  broken_at: found?.position ?? null,
  fault: found,
});

function wrongEnd({ head }: ChainCheck, { position, hash }: Checkpoint): Fault | undefined {
  if (head.position < position)
    return fault('cut', head.position + 1, `The export ends at ${head.position}, but was signed up to ${position}.`);
  if (head.hash === hash) return undefined;
  return fault('rewritten', 1, `The chain holds together, but is not the one that was signed at ${position}.`);
}

/** An export is a signed checkpoint on its first line, and then every event up to that checkpoint, one a line. */
export async function checkExport(batches: AsyncIterable<string[]> | string[][], key: KeyObject): Promise<Audit> {
  const chain = new ChainCheck();
  let anchored: Checkpoint | undefined;
  for await (const lines of batches) {
    for (const line of lines) {
      if (!anchored) {
        anchored = openCheckpoint(line, key);
        continue;
      }
      const found =
        chain.head.position < anchored.position
          ? chain.add(line)
          : fault('edited', anchored.position + 1, 'The export goes on past what was signed.');
      if (found) return { ...auditOf(0, found), anchored };
    }
  }
  if (!anchored) throw new Unproven('It is empty.');
  return { ...auditOf(anchored.position, wrongEnd(chain, anchored)), anchored };
}

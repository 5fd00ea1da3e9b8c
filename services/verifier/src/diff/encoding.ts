import type { FileDiff } from '@countersign/contracts/diff';
import type { ChangedFile } from '@countersign/repo/changed-file';

const MARK_BYTES = 3;

/** Decoding drops a byte order mark and makes all malformed bytes alike. The file's size shows that it did. */
function encodingOf(text: string, bytes = 0): 'plain' | 'marked' | 'other' | undefined {
  if (text === '') return undefined;
  const dropped = bytes - Buffer.byteLength(text);
  if (text.includes('\uFFFD')) return 'other';
  return dropped === 0 ? 'plain' : dropped === MARK_BYTES ? 'marked' : 'other';
}

/** What a comparison of the decoded texts cannot show, given each version's size. */
export function encodingChange(
  { before, after }: ChangedFile,
  oldBytes?: number,
  newBytes?: number,
): FileDiff['encoding'] {
  const [old, now] = [encodingOf(before, oldBytes), encodingOf(after, newBytes)];
  if (old === 'other' || now === 'other') return 'not_utf8';
  if (!old || !now || old === now) return undefined;
  return now === 'marked' ? 'mark_added' : 'mark_removed';
}

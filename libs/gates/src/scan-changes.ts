import type { Finding, GateSettings } from '@countersign/contracts/finding';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { inspectChanges } from './inspect-changes';
import { applyPolicy } from './policy';

/** Runs the gates on a change, and reports only what the change introduced. */
export async function scanChanges(changes: ChangedFile[], settings: GateSettings): Promise<Finding[]> {
  return applyPolicy(await inspectChanges(changes, settings), settings);
}

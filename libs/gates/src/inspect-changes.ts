import type { GateCode, GateSettings } from '@countersign/contracts/finding';
import { type Gate, revisionOf } from './change';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { conflictMarkers } from './gates/conflict-markers';
import { debtMarkers } from './gates/debt-markers';
import { scaffolding } from './gates/scaffolding';
import { outOfScope } from './gates/scope';
import { newSecrets } from './gates/secrets-in-code';
import { testTampering } from './gates/test-tampering';
import { translations } from './gates/translations';
import { modeOf, type Sighting } from './policy';

/** Every gate that reads a change. */
const GATES: [GateCode, Gate][] = [
  ['debt_marker_found', debtMarkers],
  ['debt_marker_found', conflictMarkers],
  ['scaffolding_found', scaffolding],
  ['secret_found', newSecrets],
  ['test_tampering_found', testTampering],
  ['translation_missing', translations],
  ['out_of_scope', outOfScope],
];

export async function inspectChanges(changes: ChangedFile[], settings: GateSettings): Promise<Sighting[]> {
  const change = changes.map(revisionOf);
  const active = GATES.filter(([code]) => modeOf(code, settings) !== 'off');
  return (await Promise.all(active.map(([, gate]) => gate(change, settings)))).flat();
}

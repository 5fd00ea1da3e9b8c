import { run } from '@countersign/local/run';
import { parseAllDocuments } from 'yaml';

export const CHART = 'deploy/helm/countersign';

export const WITH_FORGE = ['forge.enabled=true', 'forge.existingSecret=forges'];

/** The objects of the release `countersign` in the namespace `work`, given Helm's `--set` values. */
export async function render(...values: string[]) {
  const text = await run('helm', [
    'template',
    'countersign',
    CHART,
    '--namespace=work',
    ...values.map((value) => `--set=${value}`),
  ]);
  return parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
}

export const named = (objects, kind: string, component: string) =>
  objects.find((object) => object.kind === kind && object.metadata.name === `countersign-${component}`);

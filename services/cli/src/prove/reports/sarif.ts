import { type Annotation, annotationsOf } from '@countersign/client/annotations';
import { inert } from '@countersign/client/inert';
import manifest from '../../../../../package.json' with { type: 'json' };
import type { Outcome, Proof } from '../proof';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

const LEVELS: Record<Annotation['level'] | Outcome, string> = {
  ...{ failure: 'error', warning: 'warning', notice: 'note' },
  ...{ rejected: 'error', inconclusive: 'error', held: 'warning', verified: 'note' },
};

/** SARIF reads `{0}` as a placeholder and `[text](address)` as a link, even in plain text. */
const messageOf = (text: string): { text: string } => ({
  text: inert(text).toWellFormed().replace(/[{}]/g, '$&$&').replaceAll('](', '] ('),
});

const locationOf = ({ path, line, endLine }: Annotation): object => ({
  physicalLocation: {
    artifactLocation: { uri: path.toWellFormed().split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
    region: { startLine: line, endLine },
  },
});

/** GitHub refuses a result that has no file, so the verdict and its disclosures are the run's notifications. */
export function sarifOf(proof: Proof): string {
  const { outcome, why, disclosures, base, head } = proof;
  const annotations = annotationsOf(proof);
  const codes = [...new Set(annotations.map(({ code }) => code))];
  const rules = codes.map((id) => ({
    id,
    shortDescription: { text: id.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase()) },
  }));
  const run = {
    tool: { driver: { name: 'Countersign', semanticVersion: manifest.version, rules } },
    invocations: [
      {
        executionSuccessful: outcome !== 'inconclusive',
        toolExecutionNotifications: [
          { level: LEVELS[outcome], message: messageOf(`${outcome}: ${why}`) },
          ...disclosures.map(({ code, detail }) => ({ level: LEVELS.held, message: messageOf(`${code}: ${detail}`) })),
        ],
      },
    ],
    results: annotations.map((each) => ({
      ruleId: each.code,
      ruleIndex: codes.indexOf(each.code),
      level: LEVELS[each.level],
      message: messageOf(each.message),
      locations: [locationOf(each)],
    })),
    properties: { outcome, base, head },
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, null, 2)}\n`;
}

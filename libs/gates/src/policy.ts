import type { Finding, GateCode, GateMode, GateSettings } from '@countersign/contracts/finding';
import { pathMatcher } from '@countersign/repo/paths/glob';
import { redact } from './redact';

/** What a gate saw, before the policy says whether it blocks. A `warning` blocks only under `strict`. */
export interface Sighting extends Omit<Finding, 'blocking' | 'waived'> {
  warning?: boolean;
}

export const modeOf = (code: GateCode, { modes }: GateSettings): GateMode =>
  modes[code] ?? (code === 'translation_missing' ? 'off' : 'enforce');

export const MOST_FINDINGS = 1000;

/** The first 1,000 findings: those that block, then the rest, each by place. */
export const foremost = (findings: Finding[]): Finding[] =>
  findings
    .toSorted(
      (a, b) =>
        Number(b.blocking) - Number(a.blocking) || Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line,
    )
    .slice(0, MOST_FINDINGS);

/** Applies the modes and waivers, and gives the foremost findings. */
export function applyPolicy(sightings: Sighting[], settings: GateSettings): Finding[] {
  if (sightings.length === 0) return [];
  const waivers = settings.waivers.map((waiver) => ({ ...waiver, covers: pathMatcher([waiver.path ?? '**']) }));
  const findings = sightings.flatMap(({ code, rule, path, line, message, remedy, warning }): Finding[] => {
    const mode = modeOf(code, settings);
    if (mode === 'off') return [];
    const waived = waivers.some(
      (waiver) => waiver.code === code && (waiver.rule ?? rule) === rule && waiver.covers(path),
    );
    const blocking = !waived && (mode === 'strict' || (mode === 'enforce' && !warning));
    return [{ code, rule, path, line, message, remedy, blocking, ...(waived && { waived }) }];
  });
  return foremost(findings).map((finding) => ({
    ...finding,
    path: redact(finding.path),
    message: redact(finding.message),
  }));
}

/** A test without an assertion can still fail, by throwing. Only a run shows whether it does, so its finding can wait. */
export const awaitsRun = ({ rule }: Finding, { modes }: GateSettings): boolean =>
  rule === 'test_asserts_nothing' && modes.test_tampering_found !== 'strict';

import { oneLine } from '@countersign/client/inert';
import type { Finding } from '@countersign/contracts/finding';

const weightOf = ({ blocking, waived }: Finding): string => (blocking ? 'blocks' : waived ? 'waived' : 'warns');

/** Findings for a terminal, ending in a count. A remedy is given once, after the last of the findings that share it. */
export function renderFindings(findings: Finding[]): string {
  if (findings.length === 0) return 'No findings.';
  const lines = findings.flatMap((finding, index) => {
    const { path, line, code, rule, message, remedy } = finding;
    const entry = [`${path}${line > 0 ? `:${line}` : ''}  ${weightOf(finding)}  ${code} (${rule})`, `  ${message}`];
    return findings[index + 1]?.remedy === remedy ? entry : [...entry, `  → ${remedy}`, ''];
  });
  const blocking = findings.filter((finding) => finding.blocking).length;
  const count = `${findings.length} finding${findings.length === 1 ? '' : 's'}, ${blocking || 'none'} blocking.`;
  return [...lines, count].map(oneLine).join('\n');
}

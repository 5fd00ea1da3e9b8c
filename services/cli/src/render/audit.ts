import type { Audit, AuditStatus } from '@countersign/contracts/record';

type Findings = Pick<Audit, 'anchored' | 'warning' | 'fault' | 'missing'>;

function remedy({ fault, missing }: Findings): string[] {
  if (fault?.kind === 'projection') return ['The log itself is sound. `countersign audit rebuild` repairs this.'];
  if (!missing) return [];
  return [
    `Missing: events ${missing.lost_from} to ${missing.lost_to}.`,
    'If the database was restored from a backup, an admin says so with `countersign audit acknowledge --reason TEXT`.',
  ];
}

function findings(found: Findings): string[] {
  const { fault, anchored, warning } = found;
  return [
    ...(fault ? [`BROKEN at position ${fault.position} (${fault.kind}). ${fault.detail}`, ...remedy(found)] : []),
    anchored ? `Signed up to position ${anchored.position}, at ${anchored.time}.` : `NOT ANCHORED. ${warning}`,
    ...(anchored?.restores ?? []).map(
      ({ lost_from, lost_to, position }) =>
        `Events ${lost_from} to ${lost_to} were once lost; event ${position} acknowledges it.`,
    ),
  ];
}

export const renderAudit = (audit: Audit): string =>
  [...(audit.ok ? [`The chain is sound: ${audit.checked} events checked.`] : []), ...findings(audit)].join('\n');

export const renderAuditStatus = (status: AuditStatus): string =>
  [
    `The log ends at position ${status.head}.`,
    ...findings(status),
    ...(status.sound === null ? [] : [`Last checked in full: ${status.audited_at ?? 'never'}.`]),
  ].join('\n');

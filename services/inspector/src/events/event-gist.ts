import type { CloudEvent } from '@countersign/contracts/event';

/** Each name, and then its value, down to the leaves. */
const flattened = (value: unknown): string =>
  value !== null && typeof value === 'object'
    ? Object.entries(value)
        .map(([name, inner]) => (Array.isArray(value) ? flattened(inner) : `${name} ${flattened(inner)}`))
        .join(' ')
    : String(value);

function partsOf({ type, data }: CloudEvent): (string | undefined)[] {
  switch (type) {
    case 'task.created':
    case 'proposal.made':
      return [data.contract.title];
    case 'task.assigned':
      return [data.assignee];
    case 'claim.submitted':
      return [data.summary];
    case 'claim.refused':
      return data.findings.map(({ code, path = '' }) => `${code} ${path}`);
    case 'claim.held':
      return data.disclosures.map(({ code }) => code);
    case 'claim.verified':
      return [data.notes ?? `claim ${data.claim}`];
    case 'run.finished':
    case 'task.regressed': {
      const { outcome, reason, steps } = data.result;
      const failed = steps.filter(({ status }) => status === 'failed');
      return [outcome, reason, ...(failed.length > 0 ? failed : steps).map(({ name }) => name)];
    }
    case 'floor.applied':
      return [...data.steps.map(({ name }) => name), ...data.protect];
    case 'counter_test.kept':
      return [data.name, `criterion ${data.criterion}`, data.command];
    case 'precedent.set':
      return [data.repository, data.type, data.code, data.value];
    case 'flakiness.seen':
      return [data.repository, ...data.tests];
    case 'actor.saved':
      return [data.name, data.roles.join(' '), flattened(data.projects ?? {})];
    case 'actor.identified':
      return [data.name, data.issuer];
    case 'actor.disabled':
      return [data.name, data.reason];
    case 'token.issued':
      return [data.actor, data.task_id];
    case 'notice.routed':
      return data.recipients;
    default: {
      const { detail, notes, reason, guidance, ...rest } = data as Record<string, unknown>;
      const said = detail ?? notes ?? reason ?? guidance;
      return said ? [String(said)] : Object.entries(rest).map(([name, value]) => flattened({ [name]: value }));
    }
  }
}

/** What says most about an event, in the event's own words alone, so that a search finds whatever a row shows. */
export const eventGist = (event: CloudEvent): string[] => partsOf(event).flatMap((part) => part || []);

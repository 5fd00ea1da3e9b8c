import type { CloudEvent } from '@countersign/contracts/event';
import { counted, spaced } from '../format';

/** The one line that says most about an event. */
export function eventGist({ type, data }: CloudEvent): string {
  switch (type) {
    case 'task.created':
      return data.contract.title;
    case 'task.assigned':
      return `to ${data.assignee}`;
    case 'claim.submitted':
      return data.summary;
    case 'claim.refused':
      return data.findings.map(({ code, path, line }) => `${code} at ${path}:${line}`).join(', ');
    case 'claim.held':
      return `Discloses ${data.disclosures.map(({ code }) => spaced(code)).join(', ')}`;
    case 'claim.verified':
      return data.notes ?? `Claim ${data.claim} holds`;
    case 'run.finished':
    case 'task.regressed': {
      const { outcome, reason, steps } = data.result;
      const failed = steps.filter(({ status }) => status === 'failed').map(({ name }) => name);
      return `${outcome}: ${reason ?? (failed.join(', ') || counted(steps.length, 'step'))}`;
    }
    case 'counter_test.kept':
      return `${data.name}, of criterion ${data.criterion}: ${data.command}`;
    case 'precedent.set':
      return `In ${data.repository}, ${spaced(data.type)}${data.code ? ` ${spaced(data.code)}` : ''}: ${data.value}`;
    case 'flakiness.seen':
      return `In ${data.repository}: ${data.tests.join(', ')}`;
    case 'actor.saved':
      return `${data.name}: ${data.roles.join(', ')}`;
    case 'token.issued':
      return `for ${data.actor}`;
    case 'notice.routed':
      return `to ${data.recipients.join(', ') || 'nobody'}`;
    default: {
      const { detail, notes, reason, guidance, ...rest } = data as Record<string, unknown>;
      const pairs = Object.entries(rest).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
      return String(detail ?? notes ?? reason ?? guidance ?? pairs.join(' '));
    }
  }
}

import { createHash } from 'node:crypto';
import type { CloudEvent } from '@countersign/contracts/event';
import type { Violation } from './violation';

export interface LoggedClaim {
  summary: string;
  /** `void` stands for an escalation while the claim was open. */
  endings: ('verified' | 'rejected' | 'void' | 'withdrawn')[];
  results: number;
}

export interface LoggedTask {
  id: string;
  claims: LoggedClaim[];
  escalations: string[];
  holders: { name: string; position: number; released?: true }[];
  refusals: string[];
}

/** What the checker needs of the log, taken from the events' texts. It shares no code with what wrote them. */
export class LogSummary {
  /** Of the event at each position, the first at index 0. */
  readonly hashes: string[] = [];
  readonly byTitle = new Map<string, LoggedTask[]>();
  /** The claims that were made for pull requests, by commit. */
  readonly byPush = new Map<string, LoggedClaim[]>();
  readonly violations: Violation[] = [];
  readonly restarts = { retry: 0, lost: 0, amended: 0 };
  readonly releases = { lapsed: 0, given_back: 0, taken_back: 0 };
  /** When the last run that was put off is due, in epoch milliseconds. */
  lastRetryAt = 0;
  readonly byId = new Map<string, LoggedTask>();

  add(text: string): void {
    const event = JSON.parse(text) as CloudEvent;
    const position = this.hashes.length + 1;
    if (Number(event.sequence) !== position || event.prevhash !== (this.hashes.at(-1) ?? '0'.repeat(64)))
      this.violations.push({ of: 'chain sound', detail: `Event ${event.sequence} does not follow ${position - 1}.` });
    this.hashes.push(createHash('sha256').update(text).digest('hex'));

    if (event.type === 'task.created') {
      const task = { id: event.subject!, claims: [], escalations: [], holders: [], refusals: [] };
      const { title } = event.data.contract;
      this.byId.set(task.id, task);
      this.byTitle.set(title, [...(this.byTitle.get(title) ?? []), task]);
    }
    const task = this.byId.get(event.subject!);
    if (task) this.note(task, event);
  }

  private note({ claims, escalations, holders, refusals }: LoggedTask, event: CloudEvent): void {
    if (event.type === 'task.assigned') holders.push({ name: event.data.assignee, position: Number(event.sequence) });
    if (event.type === 'task.released') this.releases[event.data.cause]++;
    if (event.type === 'task.released') holders.at(-1)!.released = true;
    if (event.type === 'command.refused') refusals.push(event.data.detail);
    if (event.type === 'claim.submitted') claims.push({ summary: event.data.summary, endings: [], results: 0 });
    if (event.type === 'claim.submitted' && event.data.pull_request)
      this.byPush.set(event.data.commit!, [...(this.byPush.get(event.data.commit!) ?? []), claims.at(-1)!]);
    if (event.type === 'claim.withdrawn') claims[event.data.claim - 1]!.endings.push('withdrawn');
    if (event.type === 'run.started') this.restarts[event.data.cause]++;
    if (event.type === 'run.inconclusive')
      this.lastRetryAt = Math.max(this.lastRetryAt, Date.parse(event.data.retry_at));
    if (event.type === 'run.finished') claims[event.data.claim - 1]!.results++;
    if (event.type === 'claim.verified') claims[event.data.claim - 1]!.endings.push('verified');
    if (event.type === 'claim.rejected') claims[event.data.claim - 1]!.endings.push('rejected');
    if (event.type !== 'task.escalated') return;
    escalations.push(event.data.reason);
    if (claims.at(-1)?.endings.length === 0) claims.at(-1)!.endings.push('void');
  }
}

import type { SealedEvent } from '@countersign/audit/chain';
import type { EventRow } from '../store/events';

const KEPT_CHARACTERS = 1_000_000;

/** The latest events that this replica appended, without a gap. It spares the relay from reading them back. */
export class Outbox {
  private rows: EventRow[] = [];
  private characters = 0;

  add(events: SealedEvent[]): void {
    // The relay is behind, or runs on another replica. Either way it reads from Postgres.
    if (this.characters > KEPT_CHARACTERS) this.clear();
    for (const { event, text } of events) {
      const { position, type, project } = event;
      this.rows.push({ position, type, project, task_id: event.subject ?? null, event: text });
      this.characters += text.length;
    }
  }

  /** Hands over the events that follow a position, if the first of them is here. */
  take(after: number): EventRow[] | undefined {
    const first = this.rows.findIndex(({ position }) => position === after + 1);
    const rows = first === -1 ? undefined : this.rows.slice(first);
    if (rows) this.clear();
    return rows;
  }

  clear(): void {
    this.rows = [];
    this.characters = 0;
  }
}

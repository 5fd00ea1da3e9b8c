import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { whereToTake } from '@countersign/domain/rules/hand-out';
import { Injectable } from '@nestjs/common';
import type { Origin } from '../../log/submission';
import { Writer } from '../../log/writer';
import { HeartbeatStore } from '../../store/reconciler/heartbeats';
import { type Call, Handles } from '../handles';
import { TaskReader } from '../task-reader';
import type { Look } from './line';
import { WaitingRoom } from './waiting-room';

@Injectable()
export class AssignmentHandlers {
  constructor(
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly room: WaitingRoom,
    private readonly heartbeats: HeartbeatStore,
  ) {}

  /** The task is chosen in the batch that stores the choice, so no two callers are ever after the same one. */
  @Handles('take_task')
  async take({ labels = [], lease, wait }: Parsed<'take_task'>, call: Call): Promise<Task | null> {
    const origin: Origin = { ...call, place: (state, context) => whereToTake(state, context, labels) };
    const look = async (): Promise<Look<Task>> => {
      const answer = await this.writer.submit('take_task', { labels, lease }, origin);
      return 'id' in answer ? { found: await this.tasks.withFoundations(answer) } : answer;
    };
    if (wait) {
      const hungUp = call.hungUp?.();
      const found = await this.room.wait({ sight: call.caller.sight, labels }, wait, hungUp, look);
      if (found || hungUp?.aborted) return found ?? null;
    }
    // After a wait, this finds the task that an earlier try under the same key has taken meanwhile.
    const last = await look();
    return 'found' in last ? last.found : null;
  }

  @Handles('list_lapsed_leases')
  async lapsed({ cursor = 0, steady }: Parsed<'list_lapsed_leases'>): Promise<Output<'list_lapsed_leases'>> {
    const rows = await this.heartbeats.lapsed(cursor, steady);
    return {
      items: rows.map(({ task_id, lease_ends }) => ({ task_id, expires_at: lease_ends.toISOString() })),
      next_cursor: rows[limits.pageSize - 1]?.position,
    };
  }

  /** Heartbeats are not in the log, so the rule cannot see one that has come since the reconciler looked. */
  @Handles('lapse_lease')
  async lapse(input: Parsed<'lapse_lease'>, call: Call): Promise<Output<'lapse_lease'>> {
    if (!(await this.heartbeats.hasLapsed(input.task_id))) return { acted: false };
    return this.writer.submit('lapse_lease', input, call);
  }
}

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Output } from '@countersign/contracts/operations';
import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';
import { Problem } from '@countersign/contracts/problem';
import type { Facts } from '@countersign/work-gate/facts';
import type { ToolInput } from '@countersign/work-gate/tools';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';

const DEADLINE_SECONDS = 10;

/** Reviews take their turn on a thread, so that megabytes of prose or a costly glob never hold up the log. */
@Injectable()
export class ToolThread implements OnModuleDestroy {
  private thread?: Worker;
  private turn: Promise<unknown> = Promise.resolve();

  run<Name extends WorkGateTool>(name: Name, input: ToolInput<Name>, facts: Facts): Promise<Output<Name>> {
    const answer = this.turn.then(() => this.ask([name, input, facts]));
    this.turn = answer.catch(() => this.onModuleDestroy());
    return answer as Promise<Output<Name>>;
  }

  async onModuleDestroy(): Promise<void> {
    await this.thread?.terminate();
    this.thread = undefined;
  }

  private async ask(job: unknown[]): Promise<unknown> {
    this.thread ??= new Worker(new URL('./run-tool.thread.js', import.meta.url));
    this.thread.postMessage(job);
    const signal = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
    const [answer] = await once(this.thread, 'message', { signal }).catch((error: unknown) => {
      const detail = `The review took over ${DEADLINE_SECONDS} seconds. Send less text, or simpler globs.`;
      throw signal.aborted ? new Problem('E_TOO_LARGE', detail) : error;
    });
    return answer;
  }
}

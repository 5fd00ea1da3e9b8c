import type { Output } from '@countersign/contracts/operations';
import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';
import type { Facts } from '@countersign/work-gate/facts';
import type { ToolInput } from '@countersign/work-gate/tools';
import { Injectable } from '@nestjs/common';
import { JobThread } from '@countersign/runtime/job-thread';

const DEADLINE_SECONDS = 30;

@Injectable()
export class ToolThread {
  private readonly thread = new JobThread<unknown[], unknown>('run-tool', DEADLINE_SECONDS);

  run<Name extends WorkGateTool>(name: Name, input: ToolInput<Name>, facts: Facts): Promise<Output<Name>> {
    return this.thread.run([name, input, facts]) as Promise<Output<Name>>;
  }
}

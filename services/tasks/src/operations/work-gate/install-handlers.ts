import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { ToolThread } from './tool-thread';

@Injectable()
export class InstallHandlers {
  constructor(private readonly thread: ToolThread) {}

  @Handles('recommend_mcp_servers')
  recommend(input: Parsed<'recommend_mcp_servers'>): Promise<Output<'recommend_mcp_servers'>> {
    return this.thread.run('recommend_mcp_servers', input, { now: new Date().toISOString() });
  }

  @Handles('create_mcp_install_plan')
  plan(input: Parsed<'create_mcp_install_plan'>): Promise<Output<'create_mcp_install_plan'>> {
    return this.thread.run('create_mcp_install_plan', input, { now: new Date().toISOString() });
  }

  @Handles('review_mcp_install_plan')
  review(input: Parsed<'review_mcp_install_plan'>): Promise<Output<'review_mcp_install_plan'>> {
    return this.thread.run('review_mcp_install_plan', input, { now: new Date().toISOString() });
  }
}

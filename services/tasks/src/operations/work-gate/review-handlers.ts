import type { Parsed } from '@countersign/contracts/operations';
import type { Evidence } from '@countersign/contracts/work-gate/after-editing';
import type { ReviewName } from '@countersign/contracts/work-gate/gate-run';
import type { ReviewReport } from '@countersign/contracts/work-gate/report';
import { toGateRun } from '@countersign/work-gate/findings';
import { factsOfTask } from '@countersign/work-gate/task-facts';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';
import { CiRuns } from './ci-runs';
import { ToolThread } from './tool-thread';

@Injectable()
export class ReviewHandlers {
  constructor(
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly ciRuns: CiRuns,
    private readonly thread: ToolThread,
  ) {}

  @Handles('grill_me')
  brief(input: Parsed<'grill_me'>, call: Call): Promise<ReviewReport> {
    return this.review('grill_me', input, call);
  }

  @Handles('create_pre_edit_contract')
  contract(input: Parsed<'create_pre_edit_contract'>, call: Call): Promise<ReviewReport> {
    return this.review('create_pre_edit_contract', input, call);
  }

  @Handles('review_build_plan')
  buildPlan(input: Parsed<'review_build_plan'>, call: Call): Promise<ReviewReport> {
    return this.review('review_build_plan', input, call);
  }

  @Handles('review_proposed_file_plan')
  filePlan(input: Parsed<'review_proposed_file_plan'>, call: Call): Promise<ReviewReport> {
    return this.review('review_proposed_file_plan', input, call);
  }

  @Handles('review_repo_structure')
  structure(input: Parsed<'review_repo_structure'>, call: Call): Promise<ReviewReport> {
    return this.review('review_repo_structure', input, call);
  }

  @Handles('review_implementation_against_contract')
  implementation(input: Parsed<'review_implementation_against_contract'>, call: Call): Promise<ReviewReport> {
    return this.review('review_implementation_against_contract', input, call);
  }

  @Handles('review_agent_final_response')
  response(input: Parsed<'review_agent_final_response'>, call: Call): Promise<ReviewReport> {
    return this.review('review_agent_final_response', input, call);
  }

  @Handles('review_agent_session')
  session(input: Parsed<'review_agent_session'>, call: Call): Promise<ReviewReport> {
    return this.review('review_agent_session', input, call);
  }

  private async review(name: ReviewName, given: Parsed<ReviewName> & Evidence, call: Call): Promise<ReviewReport> {
    const { task_id, ...input } = given;
    const now = new Date().toISOString();
    if (task_id === undefined) return this.thread.run(name, input, { now });
    const task = await this.tasks.current(call.reads, task_id);
    const ci_runs = await this.ciRuns.of(task, input.receipts);
    const report = await this.thread.run(name, input, { ...factsOfTask(task, input, now), ci_runs });
    await this.writer.submit('record_review', { task_id, run: toGateRun(report) }, call);
    return report;
  }
}

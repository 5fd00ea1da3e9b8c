import { blockingFirst, type GateSettings } from '@countersign/contracts/finding';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { gateSettingsOf, openRun } from '@countersign/domain/dispatch';
import { requireAssignee } from '@countersign/domain/guards';
import type { NewClaim } from '@countersign/domain/rules/claim';
import { isMaker } from '@countersign/domain/standing';
import { hardSteps, needsRun } from '@countersign/domain/steps';
import { scanSummary } from '@countersign/gates/scan-summary';
import { Injectable } from '@nestjs/common';
import { redacted } from '../../log/clean';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';
import { Artifacts } from '../../store/artifacts';
import { Bundles } from '../../store/pools/bundles';
import { EvidenceScanner } from './evidence-scanner';
import { recordResult } from './record-result';

/** Finds whatever any policy could. Most summaries have nothing, and then the task's own settings are never read. */
const EVERY_RULE: GateSettings = { modes: {}, waivers: [], scopes: [] };
const FINDINGS_ANSWERED = 500;
const FETCH_SECONDS = 15;

@Injectable()
export class ClaimCommands {
  constructor(
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly replica: Replica,
    private readonly artifacts: Artifacts,
    private readonly scanner: EvidenceScanner,
    private readonly bundles: Bundles,
  ) {}

  @Handles('claim_done')
  async claim(input: Parsed<'claim_done'>, call: Call): Promise<Task> {
    const { task_id, summary, commit, kind, wrong_tests, criteria, evidence = [], wait } = input;
    const clean = evidence.length === 0 && scanSummary(summary, EVERY_RULE).length === 0;
    const scanned = clean ? { findings: [] } : await this.scan(input, call);
    const bundle = commit && (await this.bundles.ofClaim(call.caller.project, task_id, commit));
    const task = await this.writer.submit(
      'claim_done',
      { task_id, summary, commit, bundle, kind, wrong_tests, criteria, ...scanned },
      call,
    );
    return wait ? this.tasks.verdict(call.reads, task_id, wait, task.claims.length, true) : task;
  }

  private async scan(
    { task_id, summary, evidence = [] }: Parsed<'claim_done'>,
    call: Call,
  ): Promise<Pick<NewClaim, 'findings' | 'evidence'>> {
    const task = await this.tasks.current(call.reads, task_id);
    const settings = gateSettingsOf(this.replica.registryOf(task), task);
    const inSummary = scanSummary(summary, settings);
    if (evidence.length === 0) return { findings: inSummary };
    // Someone who was never a maker here is refused before their evidence is scanned and stored.
    if (!isMaker(task, call.caller.name)) requireAssignee(call, task);
    const scanned = await this.scanner.scan(evidence, settings);
    const findings = blockingFirst([...inSummary, ...scanned.findings]).slice(0, FINDINGS_ANSWERED);
    if (!findings.some(({ blocking }) => blocking)) await this.artifacts.save(scanned.artifacts);
    return {
      findings,
      evidence: scanned.artifacts.map(({ kind, digest, content }) => ({ kind, digest, bytes: content.length })),
    };
  }

  /** On a task without steps, a reviewer has no reason to know that the commit is still being fetched and scanned. */
  @Handles('verify')
  async verify(input: Parsed<'verify'>, call: Call): Promise<Task> {
    const task = await this.tasks.current(call.reads, input.task_id);
    if (
      input.verdict === 'verified' &&
      needsRun(task) &&
      hardSteps(task).length === 0 &&
      !isMaker(task, call.caller.name)
    ) {
      await this.tasks.waitWhile(call.reads, task.id, FETCH_SECONDS, (now) => openRun(now) !== undefined);
    }
    return this.writer.submit('verify', { claim: task.claims.length || undefined, ...input }, call);
  }

  @Handles('report_run')
  async report({ task_id, claim, run, ...reported }: Parsed<'report_run'>, call: Call): Promise<Output<'report_run'>> {
    const knows = (task: Task | undefined): boolean =>
      reported.steps.every(({ name }) => task?.verification_steps.some((step) => step.name === name));
    // Another replica may have added a step, and whether it is hidden must be known.
    if (!knows(this.replica.cached(task_id))) await this.writer.sync();
    const task = await this.tasks.find(call.reads, task_id);
    // What is stored apart does not pass the writer, and a text that was cut could hide a secret from it.
    const { result, artifacts } = recordResult(redacted(reported), task?.verification_steps ?? []);
    if (artifacts.length > 0) await this.artifacts.save(artifacts);
    return this.writer.submit('report_run', { task_id, claim, run, result }, call);
  }
}

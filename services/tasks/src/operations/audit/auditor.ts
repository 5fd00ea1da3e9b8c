import { auditOf } from '@countersign/audit/check-export';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Audit, Fault } from '@countersign/contracts/record';
import { log } from '@countersign/runtime/log';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { ReconcilerLink } from '../reconciler/reconciler-link';
import type { LogCheck } from '../../store/audit/check-log';
import { AuditJobs } from '../../store/audit/audit-jobs';
import { asSeenBy } from './as-seen-by';
import { unanchored } from './record-handlers';

/** The jobs that read the whole log. One runs at a time, however many callers ask. */
@Injectable()
export class Auditor {
  private last: Promise<unknown> = Promise.resolve();
  private readonly waiting = new Map<string, Promise<unknown>>();

  constructor(
    private readonly jobs: AuditJobs,
    private readonly reconciler: ReconcilerLink,
  ) {}

  @Handles('verify_audit')
  async verify({ projections = true }: Parsed<'verify_audit'>, { caller }: Call): Promise<Audit> {
    return asSeenBy(caller, await this.inTurn(`verify ${projections}`, () => this.audit(projections)));
  }

  @Handles('rebuild_projections')
  rebuild(_: unknown, { caller }: Call): Promise<Output<'rebuild_projections'>> {
    return this.inTurn(`rebuild ${caller.name}`, async () => {
      const { fault } = await this.audit(false);
      if (fault)
        throw new Problem('E_INVALID_STATE', `Nothing is rebuilt from a broken log. ${fault.detail} Mend that first.`);
      const repaired = await this.jobs.run('rebuildProjections', caller.name);
      await this.tellReconciler(undefined);
      return { repaired };
    });
  }

  /** Callers share a job only while it has not started, so each gets an answer that is newer than their question. */
  private inTurn<Result>(name: string, job: () => Promise<Result>): Promise<Result> {
    const waiting = this.waiting.get(name);
    if (waiting) return waiting as Promise<Result>;
    const result = this.last.then(() => {
      this.waiting.delete(name);
      return job();
    });
    this.waiting.set(name, result);
    this.last = Promise.allSettled([result]);
    return result;
  }

  private async audit(projections: boolean): Promise<Audit> {
    // The checkpoints come first, so that the snapshot cannot be older than they are.
    const { checkpoints, anchored, warning, missing } = await this.reconciler
      .ask('checkpoints', {})
      .catch((error: Problem) => ({ ...unanchored(error), checkpoints: [] }));
    const [chain, replay] = await Promise.allSettled([
      this.jobs.run('checkLog', checkpoints),
      projections ? this.jobs.run('checkProjections', undefined) : undefined,
    ]);
    if (chain.status === 'rejected') throw chain.reason;
    let fault = await this.located(chain.value);
    // A broken log may well be impossible to replay, and then that failure is no news.
    if (!fault && replay.status === 'rejected') throw replay.reason;
    if (!fault && replay.status === 'fulfilled') fault = replay.value;
    if (fault || projections) await this.tellReconciler(fault);
    const lost = fault?.kind === 'cut' || fault?.kind === 'rewritten';
    return { ...auditOf(chain.value.reached, fault), anchored, warning, missing: lost ? missing : undefined };
  }

  /** Where hashes were recomputed, the chain breaks later than it was changed, or not at all. The reconciler knows where. */
  private async located({ fault, agreed, reached }: LogCheck): Promise<Fault | undefined> {
    if (!fault) return undefined;
    const { position } = await this.reconciler
      .ask('locate', { good: agreed, bad: reached })
      .catch(() => ({ position: undefined }));
    if (position === undefined || position === fault.position) return fault;
    const detail = `Event ${position} is the first that differs from what was signed. ${fault.detail}`;
    return { kind: position < fault.position ? 'rewritten' : fault.kind, position, detail };
  }

  private async tellReconciler(fault: Fault | undefined): Promise<void> {
    if (fault) log.error({ fault }, 'the record is broken');
    await this.reconciler
      .ask('audited', { fault }, 1)
      .catch((err: unknown) => log.warn({ err }, 'the reconciler did not hear of the audit'));
  }
}

import type { Client } from '@countersign/client/client';
import { excerpt } from '@countersign/contracts/excerpt';
import { limits } from '@countersign/contracts/limits';
import type { Input } from '@countersign/contracts/operations';
import { PROGRESS_MS } from '@countersign/contracts/progress';
import { log } from '@countersign/runtime/log';
import type { Progress, ProgressDetail } from '../progress';

export type Job = Input<'report_progress'>['job'];

const cut = (text: string): string => excerpt(text, limits.titleLength);

/** Tells tasks what is being done for one job, until it is closed. A report that is lost is made good by the next. */
export class ProgressReports {
  private readonly timer = setInterval(() => void this.send(), PROGRESS_MS);
  private doing = 'starting';
  private detail: ProgressDetail = {};
  private since = new Date();

  constructor(
    private readonly tasks: Client,
    private readonly job: Job,
    private readonly onUnwanted?: () => void,
  ) {}

  readonly note: Progress = (doing, detail = {}) => {
    if (doing !== this.doing) this.since = new Date();
    this.doing = doing;
    this.detail = detail;
  };

  async send(): Promise<void> {
    const { job, doing, detail, since } = this;
    const progress = {
      doing: cut(doing),
      step: detail.step && cut(detail.step),
      version: detail.version,
      tests: (await detail.countTests?.().catch(() => 0)) || undefined,
      since: since.toISOString(),
    };
    try {
      const { wanted } = await this.tasks.call('report_progress', { job, progress }, { retrySeconds: 0 });
      if (!wanted) this.onUnwanted?.();
    } catch (err) {
      log.debug({ err, job }, 'progress could not be reported');
    }
  }

  close(): void {
    clearInterval(this.timer);
  }
}

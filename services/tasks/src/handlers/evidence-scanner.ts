import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { Injectable } from '@nestjs/common';
import type { ScanJob, Scanned } from './scan-evidence.thread';

const SMALL_BYTES = 256 * 1024;
const QUEUED_BYTES = 4 * limits.evidenceBytes;
const IDLE_MS = 30_000;

/** One thread that takes jobs in turn. It starts when needed and gives its memory back when idle. */
class Lane {
  private thread?: Worker;
  private last: Promise<unknown> = Promise.resolve();
  private queuedBytes = 0;
  private idle?: NodeJS.Timeout;

  run(job: ScanJob, bytes: number): Promise<Scanned> {
    if (this.queuedBytes + bytes > QUEUED_BYTES) {
      throw new Problem('E_UNAVAILABLE', 'Too much evidence is waiting to be scanned. Try again shortly.', {
        retry_after: 2,
      });
    }
    this.queuedBytes += bytes;
    const result = this.last.then(() => this.send(job)).finally(() => (this.queuedBytes -= bytes));
    this.last = result.catch(() => this.stop());
    return result;
  }

  private async send(job: ScanJob): Promise<Scanned> {
    clearTimeout(this.idle);
    this.thread ??= new Worker(new URL('./scan-evidence.thread.js', import.meta.url));
    this.thread.postMessage(job);
    const [scanned] = await once(this.thread, 'message');
    this.idle = setTimeout(() => this.stop(), IDLE_MS);
    return scanned as Scanned;
  }

  private stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}

/** Scans and redacts evidence off the main thread. Large and small evidence never wait for each other. */
@Injectable()
export class EvidenceScanner {
  private readonly small = new Lane();
  private readonly large = new Lane();

  scan(evidence: ScanJob['evidence'], settings: ScanJob['settings']): Promise<Scanned> {
    const bytes = evidence.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    if (bytes > limits.evidenceBytes) {
      throw new Problem(
        'E_TOO_LARGE',
        `A claim’s evidence holds ${limits.evidenceBytes} bytes. Attach the end of the log.`,
      );
    }
    return (bytes <= SMALL_BYTES ? this.small : this.large).run({ evidence, settings }, bytes);
  }
}

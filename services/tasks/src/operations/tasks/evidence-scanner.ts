import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { Injectable } from '@nestjs/common';
import { JobThread } from '@countersign/runtime/job-thread';
import type { ScanJob, Scanned } from './scan-evidence.thread';

const SMALL_BYTES = 256 * 1024;
const QUEUED_BYTES = 4 * limits.evidenceBytes;
const DEADLINE_SECONDS = 120;

const newLane = (): { thread: JobThread<ScanJob, Scanned>; bytes: number } => ({
  thread: new JobThread('scan-evidence', DEADLINE_SECONDS),
  bytes: 0,
});

/** Scans and redacts evidence off the main thread. Large and small evidence never wait for each other. */
@Injectable()
export class EvidenceScanner {
  private readonly small = newLane();
  private readonly large = newLane();

  scan(evidence: ScanJob['evidence'], settings: ScanJob['settings']): Promise<Scanned> {
    const bytes = evidence.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    if (bytes > limits.evidenceBytes) {
      throw new Problem(
        'E_TOO_LARGE',
        `A claim’s evidence may hold at most ${limits.evidenceBytes} bytes. Attach the end of the log.`,
      );
    }
    const lane = bytes <= SMALL_BYTES ? this.small : this.large;
    if (lane.bytes + bytes > QUEUED_BYTES) {
      throw new Problem('E_UNAVAILABLE', 'Too much evidence is waiting to be scanned. Try again shortly.', {
        retry_after: 2,
      });
    }
    lane.bytes += bytes;
    return lane.thread.run({ evidence, settings }).finally(() => (lane.bytes -= bytes));
  }
}

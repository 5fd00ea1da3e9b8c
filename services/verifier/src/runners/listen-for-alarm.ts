import { setTimeout } from 'node:timers/promises';
import { type TestReport, toReport } from '@countersign/proof/report';
import { type Alarm, alarming } from '@countersign/proof/shortcuts/alarms';
import { parsersFor } from '../scans/threads';

const PAUSE_MS = 250;
/** Looking takes no more than about a twentieth of a core, however many results there are. */
const PAUSE_FACTOR = 20;

export interface Listener {
  /** It may be set only while the run goes on, since it rests on the base's run. */
  alarm(): Alarm | undefined;
  /** Hears the results so far when they set off the alarm. Nothing in them is redacted. */
  hear(report: TestReport): void;
}

/** Reads a run's observations as they come, until they set off the alarm or the run has `ended`. */
export async function listenForAlarm(
  listener: Listener,
  read: () => Promise<string | undefined>,
  ended: AbortSignal,
): Promise<void> {
  let [failures, pause] = [0, PAUSE_MS];
  while (await setTimeout(pause, true, { signal: ended }).catch(() => false)) {
    const [alarm, started] = [listener.alarm(), performance.now()];
    if (!alarm) continue;
    const lines = (await read()) ?? '';
    const count = lines.match(/"status": ?"failed"/g)?.length ?? 0;
    const report = count > failures ? toReport(await parsersFor(lines.length)('observations', lines)) : undefined;
    if (report && alarming(alarm, report).length > 0) return listener.hear(report);
    [failures, pause] = [count, Math.max(PAUSE_MS, PAUSE_FACTOR * (performance.now() - started))];
  }
}

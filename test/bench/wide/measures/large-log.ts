import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../../../../services/cli/src/prove/statistics';
import { startCountersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import { healthTask, latency, lifecycle } from '../../load';
import { startCheckServer } from '../../node-server';
import { command } from '../command';
import type { Measure } from '../measure';

const BYTES = 10_000_000;

function testLog(): string {
  let text = '';
  for (let test = 0; text.length < BYTES; test++) text += `tests/test_rates.py::test_rounds_amount[${test}] PASSED\n`;
  return text;
}

/** The CLI sends the log, so that the process which times the other caller does nothing else. */
export const largeLog: Measure = async function* ({ scope }) {
  const [countersign, checks] = [await startCountersign(scope), await startCheckServer(scope)];
  const file = join(scope.folder(), 'test.log');
  writeFileSync(file, testLog());
  const other = () => milliseconds(() => lifecycle(countersign, checks.url));
  const { p50 } = await latency(other, 3);

  const { id } = await countersign.assigner.call('create_task', healthTask(checks.url));
  const target = { url: countersign.local.connection.url, token: countersign.tokens.worker };
  const meanwhile: number[] = [];
  let claiming = true;
  const [value] = await Promise.all([
    milliseconds(() =>
      command(['claim', id, '--summary', 'Ran the tests.', '--evidence', `test=${file}`], target),
    ).finally(() => (claiming = false)),
    (async () => {
      while (claiming) meanwhile.push(await other());
    })(),
  ]);
  yield { what: 'a claim with a 10 MB log, by the CLI', value, unit: 'ms', atMost: 3000 };
  const note = `median ${show(median(meanwhile))} ms, and ${show(p50)} ms before`;
  yield {
    what: 'the slowest lifecycle of another caller meanwhile',
    value: Math.max(...meanwhile),
    unit: 'ms',
    atMost: 100,
    note,
  };
};

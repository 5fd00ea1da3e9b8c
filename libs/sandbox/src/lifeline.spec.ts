import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { Lifeline } from './lifeline';

it('kills the groups that are tied when it breaks, and spares one that was let go', async () => {
  const [lifeline, done] = [new Lifeline(), new AbortController()];
  const start = (script: string) => spawn('bash', ['-c', script], { detached: true });
  const [freed, tied] = [start('read'), start('sleep 600 & wait')];
  lifeline.tie(freed.pid!, done.signal);
  lifeline.tie(tied.pid!, new AbortController().signal);
  done.abort();
  lifeline.cut();
  // Its output closes only once `sleep` is gone as well.
  expect(await once(tied, 'close')).toEqual([null, 'SIGKILL']);
  freed.stdin.end('\n');
  expect(await once(freed, 'close')).toEqual([0, null]);
});

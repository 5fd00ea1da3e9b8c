import { join } from 'node:path';
import { startChild } from '@countersign/local/child';
import { PROGRAM } from '../../../support/cli';
import { milliseconds } from '../../figures';
import { scoped } from '../../scope';
import { type Measure, medianOf } from '../measure';

export const up: Measure = async function* ({ stored }) {
  const data = await stored.folder('history');
  const start = () =>
    scoped((scope) =>
      milliseconds(async () => {
        const command = [process.execPath, PROGRAM, 'up', '--data', data, '--port', '0'];
        const child = await startChild({ name: 'up', command, env: process.env, log: join(scope.folder(), 'log') });
        scope.defer(child.stop);
        await child.until(() => child.output().includes('is running at'));
      }),
    );
  yield { what: '`up` on the stored history', value: await medianOf(3, start), unit: 'ms', atMost: 3000 };
};

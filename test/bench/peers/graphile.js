import { Logger, run } from 'graphile-worker';
import { openPool } from './board.js';

export const runWorker = (verify) =>
  run({
    pgPool: openPool(4),
    taskList: { verify },
    crontab: '',
    // By default it logs a line for every job.
    logger: new Logger(() => (level, message) => level === 'error' && console.error(message)),
    preset: {
      worker: {
        concurrentJobs: 128,
        localQueue: { size: 500 },
        completeJobBatchDelay: 50,
        failJobBatchDelay: 50,
      },
    },
  });

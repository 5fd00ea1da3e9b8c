import { pino } from 'pino';

/** One JSON object a line on standard output. `serve` adds the service's name. */
export const log = pino({
  level: process.env.COUNTERSIGN_LOG_LEVEL || 'info',
  base: {},
  timestamp: pino.stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
  // A driver's error can hold a whole connection or the failing row, so only these parts are written.
  serializers: { err: ({ name, message, code, stack }: NodeJS.ErrnoException) => ({ name, message, code, stack }) },
});

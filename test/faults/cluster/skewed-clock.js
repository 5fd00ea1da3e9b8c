// Preloaded into each service. The wall clock is off by the milliseconds in a file; the monotonic clock stays true.
import { readFileSync } from 'node:fs';

const file = process.env.CLOCK_SKEW_FILE;
const trueNow = Date.now;
let skew = 0;
const read = () => (skew = Number(readFileSync(file, 'utf8')));
read();
setInterval(read, 200).unref();

Date.now = () => trueNow() + skew;
globalThis.Date = new Proxy(Date, {
  construct: (target, given, newTarget) =>
    Reflect.construct(target, given.length > 0 ? given : [Date.now()], newTarget),
});

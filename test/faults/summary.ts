import { readFileSync } from 'node:fs';
import type { Outcome } from './campaign';
import { GUARANTEES } from './check/violation';

const EXAMPLES = 4;

function spread(values: number[]): string {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): string => ((sorted[Math.ceil(share * sorted.length) - 1] ?? NaN) / 1000).toFixed(1);
  return `median ${at(0.5)} s, 99th percentile ${at(0.99)} s, longest ${at(1)} s`;
}

/** All traffic passes through this process, so while it waits for a core the whole network stands still. */
function shareStarved(): number {
  const [, waitedNs] = readFileSync('/proc/self/schedstat', 'utf8').split(' ').map(Number);
  return Math.round(waitedNs! / 1e7 / process.uptime());
}

export function summarise({
  history,
  queue,
  pullRequests,
  log,
  struck,
  resumeMs,
  seconds,
  violations,
}: Outcome): string {
  const claims = history.flatMap((lifecycle) => lifecycle.claims);
  const pushes = pullRequests.flatMap((pull) => pull.pushes);
  const times = history.flatMap(({ ms }) => ms ?? []);
  const verdicts = GUARANTEES.flatMap((guarantee) => {
    const broken = violations.filter(({ of }) => of === guarantee);
    if (broken.length === 0) return `held    ${guarantee}`;
    return [`BROKEN  ${guarantee}: ${broken.length}`, ...broken.slice(0, EXAMPLES).map(({ detail }) => `  ${detail}`)];
  });
  return [
    `${times.length} lifecycles and ${log.hashes.length} events in ${seconds} s`,
    `${struck.length} faults of ${new Set(struck).size} kinds in ${resumeMs.length} rounds`,
    `${claims.length} claims: ${claims.filter(({ truth }) => !truth).length} false, ` +
      `${claims.filter(({ told }) => told === 'void').length} escalated unchecked`,
    `${pullRequests.length} pull requests with ${pushes.length} pushes: ${pushes.filter(({ truth }) => !truth).length} false, ${log.byPush.size} claimed`,
    `${queue.tasks.length} queued tasks were taken ${queue.takings.length} times: ${log.releases.lapsed} leases lapsed, ${log.releases.given_back} given back`,
    `runs started again: ${log.restarts.lost} lost, ${log.restarts.retry} inconclusive`,
    `work resumed: ${spread(resumeMs)}`,
    `a lifecycle took: ${spread(times)}`,
    `the proxies waited for a core ${shareStarved()}% of the time`,
    ...verdicts,
  ].join('\n');
}

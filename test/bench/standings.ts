import { median, sum } from '../../services/cli/src/prove/statistics';
import { medians, show, showAll, table } from './figures';
import type { Round } from './round';

/** It is Countersign's own design, less its guarantees, and no setting of the library's. So it has a ratio of its own. */
const GROUPED = 'graphile-worker-grouped';

const summarise = (rounds: Round[]) => ({
  per_second: median(rounds.map((round) => round.per_second)),
  rounds: rounds.map((round) => round.per_second),
  claim_to_verdict_p50_ms: median(rounds.map((round) => round.claim_to_verdict_p50_ms)),
  cpu_microseconds: medians(rounds.map((round) => round.cpu_microseconds)),
  memory_mb: medians(rounds.map((round) => round.memory_mb)),
  catch_up_seconds: medians(rounds.map((round) => round.catch_up_seconds)),
});

type Summary = ReturnType<typeof summarise>;

/** The medians of each system, and Countersign's against whichever peer is best at that measure. */
export function standings(rounds: Record<string, Round[]>) {
  const systems = Object.fromEntries(Object.entries(rounds).map(([name, own]) => [name, summarise(own)]));
  const peers = Object.keys(systems).filter((name) => !name.startsWith('countersign') && name !== GROUPED);
  const ratios = (rivals: string[], figure: (summary: Summary) => number, best: typeof Math.max) => {
    const figures = rivals.flatMap((name) => systems[name] ?? []).map(figure);
    const ratio = (own?: Summary) => (own && figures.length > 0 ? figure(own) / best(...figures) : null);
    return { http: ratio(systems['countersign-http']), nats: ratio(systems['countersign-nats']) };
  };
  return {
    systems,
    ratio_to_best_peer: ratios(peers, (summary) => summary.per_second, Math.max),
    latency_to_best_peer: ratios(peers, (summary) => summary.claim_to_verdict_p50_ms, Math.min),
    ratio_to_grouped: ratios([GROUPED], (summary) => summary.per_second, Math.max),
  };
}

export function describeStandings(result: ReturnType<typeof standings>) {
  const { systems, ratio_to_best_peer, latency_to_best_peer, ratio_to_grouped } = result;
  const each = (cells: (summary: Summary) => string[]) =>
    Object.entries(systems).map(([name, summary]) => [name, ...cells(summary)]);
  const byProcess = (title: string, field: 'cpu_microseconds' | 'memory_mb' | 'catch_up_seconds') =>
    `${title}\n${table(each((summary) => [showAll(summary[field]) || 'none']))}`;
  const against = (measure: string, ratios: typeof ratio_to_best_peer, goals: string[] = []) =>
    Object.entries(ratios).flatMap(([door, ratio], index) =>
      ratio === null ? [] : [[`${measure}, over ${door.toUpperCase()}`, `${show(ratio)} times`, goals[index] ?? '']],
    );
  const ratios = [
    ...against('lifecycles/s against the best peer', ratio_to_best_peer, ['goal: ≥ 2', 'goal: ≥ 3']),
    ...against('claim to verdict against the best peer', latency_to_best_peer, ['goal: ≤ 1.5', 'goal: ≤ 1.5']),
    ...against('lifecycles/s against hand-written group commit', ratio_to_grouped),
  ];
  return [
    table([
      ['system', 'lifecycles/s', 'rounds', 'claim to verdict, p50', 'CPU a lifecycle'],
      ...each((summary) => [
        show(summary.per_second),
        summary.rounds.map(show).join(' '),
        `${show(summary.claim_to_verdict_p50_ms)} ms`,
        `${show(sum(Object.values(summary.cpu_microseconds)))} µs`,
      ]),
    ]),
    byProcess('CPU microseconds a lifecycle', 'cpu_microseconds'),
    byProcess('Peak memory in MB', 'memory_mb'),
    byProcess('Seconds from the last verdict until background work had caught up', 'catch_up_seconds'),
    ...(ratios.length > 0 ? [table(ratios)] : []),
  ].join('\n\n');
}

import { median, medians, show, showAll, table } from './figures';
import type { Round } from './round';
import { sum } from './usage';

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
  const peers = Object.entries(systems).flatMap(([name, summary]) => (name.startsWith('countersign') ? [] : summary));
  const ratios = (figure: (summary: Summary) => number, best: typeof Math.max) => {
    const ratio = (own?: Summary) => (own && peers.length > 0 ? figure(own) / best(...peers.map(figure)) : null);
    return { http: ratio(systems['countersign-http']), nats: ratio(systems['countersign-nats']) };
  };
  return {
    systems,
    ratio_to_best_peer: ratios((summary) => summary.per_second, Math.max),
    latency_to_best_peer: ratios((summary) => summary.claim_to_verdict_p50_ms, Math.min),
  };
}

export function describeStandings({ systems, ratio_to_best_peer, latency_to_best_peer }: ReturnType<typeof standings>) {
  const each = (cells: (summary: Summary) => string[]) =>
    Object.entries(systems).map(([name, summary]) => [name, ...cells(summary)]);
  const byProcess = (title: string, field: 'cpu_microseconds' | 'memory_mb' | 'catch_up_seconds') =>
    `${title}\n${table(each((summary) => [showAll(summary[field]) || 'none']))}`;
  const against = (measure: string, ratio: number | null, goal: string) =>
    ratio === null ? [] : [[measure, `${show(ratio)} times`, goal]];
  const ratios = [
    ...against('lifecycles/s over HTTP', ratio_to_best_peer.http, 'goal: at least 2'),
    ...against('lifecycles/s over NATS', ratio_to_best_peer.nats, 'goal: at least 3'),
    ...against('claim to verdict over HTTP', latency_to_best_peer.http, 'goal: at most 1.5'),
    ...against('claim to verdict over NATS', latency_to_best_peer.nats, 'goal: at most 1.5'),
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
    ...(ratios.length > 0 ? [`Against the best peer\n${table(ratios)}`] : []),
  ].join('\n\n');
}

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';

const RULES = resolve('deploy/prometheus/alerts.yml');

/** Half an hour of a busy system in which nothing is wrong, a sample a minute. */
const HEALTHY = {
  chain_sound: '0 1x29',
  log_position: '0+500x30',
  anchored_position: '0 490+500x29',
  relay_lag_events: '20x10 5000 20x19',
  'calls_total{code="ok"}': '0+1000x30',
  'calls_total{code="E_VALIDATION"}': '0+500x30',
  'calls_total{code="E_UNAVAILABLE"}': '0+1x30',
  'pool_queued_claims{pool="gpu"}': '5x30',
  'pool_running_claims{pool="gpu"}': '0x30',
  'pool_workers{pool="gpu"}': '1x30',
  'pool_queued_claims{pool="scaled-to-zero"}': '0x30',
  'pool_running_claims{pool="scaled-to-zero"}': '0x30',
  'pool_workers{pool="scaled-to-zero"}': '0x30',
  'verifier_sandbox_ready{pool="gpu"}': '1x30',
  'verifier_runs_total{pool="gpu",outcome="failed"}': '0+50x30',
  'verifier_runs_total{pool="gpu",outcome="inconclusive"}': '0+1x30',
  'escalation_open_notices{kind="escalation"}': '2x30',
  'escalation_unrouted_notices{kind="escalation"}': '0x10 1 0x19',
  'escalation_failed_deliveries{kind="escalation"}': '0x10 1 1 0x18',
  'forge_failing{repository="shop"}': '0x10 3x4 0x15',
  'loop_failures_total{loop="relay"}': '0x10 1x20',
};

const TROUBLES: Record<string, Partial<typeof HEALTHY>> = {
  CountersignRecordBroken: { chain_sound: '1x20 0x10' },
  CountersignServiceMissing: { chain_sound: '1x20 stale' },
  CountersignNotAnchoring: { anchored_position: '0x30' },
  CountersignRelayBehind: { relay_lag_events: '0+500x30' },
  CountersignCallsFailing: { 'calls_total{code="E_UNAVAILABLE"}': '0+200x30' },
  CountersignPoolWithoutWorkers: { 'pool_workers{pool="gpu"}': '0x30' },
  CountersignPoolBacklog: { 'pool_queued_claims{pool="gpu"}': '200x30' },
  CountersignSandboxBroken: { 'verifier_sandbox_ready{pool="gpu"}': '0x30' },
  CountersignRunsInconclusive: { 'verifier_runs_total{pool="gpu",outcome="inconclusive"}': '0+50x30' },
  CountersignNoticeReachesNobody: { 'escalation_unrouted_notices{kind="escalation"}': '1x30' },
  CountersignWebhookFailing: { 'escalation_failed_deliveries{kind="escalation"}': '1x30' },
  CountersignForgeFailing: { 'forge_failing{repository="shop"}': '0x10 1x20' },
  CountersignLoopFailing: { 'loop_failures_total{loop="relay"}': '0+3x30' },
};

const scenario = (changes: object, firing: string[]) => ({
  interval: '1m',
  input_series: Object.entries({ ...HEALTHY, ...changes }).map(([name, values]) => ({
    series: `countersign_${name}`,
    values,
  })),
  promql_expr_test: [
    {
      expr: 'group by (alertname) (max_over_time(ALERTS{alertstate="firing"}[30m]))',
      eval_time: '30m',
      exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
    },
  ],
});

function promtool(...args: string[]) {
  const { status, stdout, stderr, error } = spawnSync('promtool', args, { encoding: 'utf8' });
  expect(status, error?.message ?? stdout + stderr).toBe(0);
}

it('fires no alert on a healthy system, and each alert alone on its own trouble', () => {
  const { groups } = parse(readFileSync(RULES, 'utf8'));
  expect(Object.keys(TROUBLES)).toEqual(groups[0].rules.map(({ alert }: { alert: string }) => alert));

  const folder = mkdtempSync(join(tmpdir(), 'countersign-alerts-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const tests = [
    scenario({}, []),
    ...Object.entries(TROUBLES).map(([name, changes]) => scenario(changes, [name])),
    // A forge service is missed only where there has been one.
    scenario({ 'forge_failing{repository="shop"}': '_x30' }, []),
    scenario({ 'forge_failing{repository="shop"}': '0x20 stale' }, ['CountersignServiceMissing']),
  ];
  writeFileSync(join(folder, 'tests.json'), JSON.stringify({ rule_files: [RULES], tests }));
  promtool('test', 'rules', join(folder, 'tests.json'));
});

it('has a configuration that Prometheus accepts', () =>
  promtool('check', 'config', 'deploy/prometheus/prometheus.yml'));

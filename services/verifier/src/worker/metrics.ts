import { Counter, Gauge, Histogram } from 'prom-client';

export const runs = new Counter({
  name: 'countersign_verifier_runs_total',
  help: 'Runs that this worker finished.',
  labelNames: ['pool', 'outcome'],
});

export const runSeconds = new Histogram({
  name: 'countersign_verifier_run_duration_seconds',
  help: 'Time from taking a claim to having its result.',
  labelNames: ['pool'],
  buckets: [0.005, 0.025, 0.1, 0.5, 2, 10, 30, 120, 600, 3600],
});

export const running = new Gauge({
  name: 'countersign_verifier_running_claims',
  help: 'Claims that this worker is checking.',
  labelNames: ['pool', 'lane'],
});

export const sandboxReady = new Gauge({
  name: 'countersign_verifier_sandbox_ready',
  help: '1 when the sandbox passed its self-test.',
  labelNames: ['pool'],
});

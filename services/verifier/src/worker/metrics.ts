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

export function exposeSlots(pool: string, slots: { running: number; waiting: number }, sandboxWorks: boolean): void {
  new Gauge({
    name: 'countersign_verifier_sandboxed_claims',
    help: 'Claims that are running in a sandbox, or waiting in this worker for one.',
    labelNames: ['pool', 'state'],
    collect() {
      this.set({ pool, state: 'running' }, slots.running);
      this.set({ pool, state: 'waiting' }, slots.waiting);
    },
  });
  new Gauge({
    name: 'countersign_verifier_sandbox_ready',
    help: '1 when the sandbox passed its self-test.',
    labelNames: ['pool'],
  }).set({ pool }, Number(sandboxWorks));
}

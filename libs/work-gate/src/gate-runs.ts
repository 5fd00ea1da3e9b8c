import type { Task } from '@countersign/contracts/task';
import type { TimedGateRun } from '@countersign/contracts/work-gate/gate-run';

/** The recorded reviews that count. Whoever takes a task over is neither let through nor bound by another worker's. */
export const gateRunsOf = ({ gate_runs = [], assignee }: Pick<Task, 'gate_runs' | 'assignee'>): TimedGateRun[] =>
  gate_runs.filter(({ worker }) => worker === undefined || worker === (assignee ?? worker));

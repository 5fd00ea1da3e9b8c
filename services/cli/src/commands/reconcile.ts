import type { Command } from 'commander';

export function addReconcileCommand(program: Command): void {
  void program;
}

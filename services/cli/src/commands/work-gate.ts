import type { Command } from 'commander';

export function addWorkGateCommands(program: Command): void {
  void program;
}

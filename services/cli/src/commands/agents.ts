import type { Command } from 'commander';

export function addAgentCommands(program: Command): void {
  void program;
}

import type { Command } from 'commander';

export function addInboxCommands(program: Command): void {
  void program;
}

import type { Command } from 'commander';

export function addRecordCommands(program: Command): void {
  void program;
}

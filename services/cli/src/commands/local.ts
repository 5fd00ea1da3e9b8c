import type { Command } from 'commander';

export function addLocalCommands(program: Command): void {
  void program;
}

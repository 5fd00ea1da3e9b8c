import type { Command } from 'commander';

export function addInspectorCommand(program: Command): void {
  void program;
}

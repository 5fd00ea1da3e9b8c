import type { Command } from 'commander';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('watch false claims get caught and a true one verified, on real services in a temporary folder')
    .option('--keep', 'then keep a small fleet at work, to explore in the inspector')
    .action(async (options: { keep?: boolean }) => (await import('../demo/demo')).demo(options));
}

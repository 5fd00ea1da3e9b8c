import { writeFileSync } from 'node:fs';
import type { ComposeSecrets, NatsFolders } from '@countersign/local/deployment-secrets';
import type { Command } from 'commander';
import { orExit } from '../errors';
import { commaSeparated } from './options';

const ORCHESTRATORS = [
  '--orchestrators <pairs>',
  'those with a NATS user of their own, and what they hear: NAME=PROJECT, separated by commas',
] as const;

export function addDeployCommands(program: Command): void {
  const deploy = program.command('deploy').description('prepare files for Compose, Kubernetes or your own servers');

  deploy
    .command('nats-config')
    .description('write a NATS server’s configuration, with a user for each role')
    .requiredOption(
      '--passwords <folder>',
      'holds nats-tasks, nats-reconciler, nats-escalation, a nats-verifier-POOL per pool and, where wanted, nats-forge, nats-orchestrator and nats-orchestrator-NAME',
    )
    .option(...ORCHESTRATORS)
    .option('--store <folder>', 'where JetStream keeps its streams; leave it out to include the file in your own')
    .option('--tls <folder>', 'holds the server’s tls.crt and tls.key')
    .option('--output <file>', 'instead of standard output')
    .action(
      orExit(async ({ output, ...folders }: NatsFolders & { output?: string }) => {
        const config = (await import('@countersign/local/deployment-secrets')).natsConfig(folders);
        if (output) writeFileSync(output, config, { mode: 0o600 });
        else process.stdout.write(config);
      }),
    );

  deploy
    .command('grafana-role <project>')
    .description(
      'make a database role that reads one project’s views, or renew its password, with the owner’s DATABASE_URL',
    )
    .action(orExit(async (project: string) => (await import('../local/grafana-role')).makeGrafanaRole(project)));

  deploy
    .command('secrets <folder>')
    .description('generate the passwords of a Compose deployment, in a subfolder per container')
    .requiredOption('--postgres <host:port>')
    .requiredOption('--nats <host:port>')
    .requiredOption('--nats-store <folder>', 'JetStream’s folder, in NATS’s container')
    .requiredOption('--pools <names>', 'separated by commas', commaSeparated)
    .option(...ORCHESTRATORS)
    .option('--forge', 'for the forge service too')
    .action(
      orExit(async (folder: string, options: ComposeSecrets) =>
        (await import('@countersign/local/deployment-secrets')).writeComposeSecrets(folder, options),
      ),
    );
}

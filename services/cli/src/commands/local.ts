import { writeFileSync } from 'node:fs';
import { defaultDataFolder } from '@countersign/local/folders';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { type OutputOptions, print } from '../output';
import { command } from './options';

const services = {
  tasks: () => import('@countersign/tasks/start'),
  reconciler: () => import('@countersign/reconciler/start'),
  escalation: () => import('@countersign/escalation/start'),
  verifier: async () => {
    process.env.COUNTERSIGN_BWRAP = (await import('@countersign/local/programs')).locateBubblewrap() ?? '';
    return import('@countersign/verifier/start');
  },
};

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

const dataOption = (): Option =>
  new Option('--data <dir>', 'where everything is kept').env('COUNTERSIGN_DATA').default(defaultDataFolder());

/** Exits at once on a failure, since a half-started service would otherwise stay alive on its open connections. */
const orExit =
  <Args extends unknown[]>(action: (...args: Args) => Promise<void>) =>
  (...args: Args): Promise<void> =>
    action(...args).catch((error: NodeJS.ErrnoException) => {
      console.error(`error: ${error.message || error.code}`);
      process.exit(1);
    });

async function loadFileSettings(): Promise<void> {
  (await import('../local/file-settings')).loadFileSettings();
}

function addDeployCommands(deploy: Command): void {
  deploy
    .command('nats-config')
    .description("write a NATS server's users, each with the permissions of its role")
    .requiredOption(
      '--passwords <folder>',
      'holds nats-tasks, nats-reconciler, nats-escalation, nats-orchestrator and a nats-verifier-POOL per pool',
    )
    .option('--output <file>', 'instead of standard output')
    .action(
      orExit(async ({ passwords, output }: { passwords: string; output?: string }) => {
        const config = (await import('@countersign/local/deployment-secrets')).natsConfig(passwords);
        if (output) writeFileSync(output, config, { mode: 0o600 });
        else process.stdout.write(config);
      }),
    );

  deploy
    .command('secrets')
    .description('generate the passwords of a Compose deployment, in a subfolder per container')
    .argument('<folder>')
    .requiredOption('--postgres <host:port>')
    .requiredOption('--nats <host:port>')
    .requiredOption('--pools <names>', 'separated by commas', (names) => names.split(','))
    .action(
      orExit(async (folder: string, options: { postgres: string; nats: string; pools: string[] }) =>
        (await import('@countersign/local/deployment-secrets')).writeComposeSecrets(folder, options),
      ),
    );
}

export function addLocalCommands(program: Command): void {
  program
    .command('up')
    .description('run everything on this machine, with a private Postgres and NATS')
    .addOption(dataOption())
    .option('--port <number>', '0 picks a free one (default: the last one used, at first 7420)', parsePort)
    .action(orExit(async (options: { data: string; port?: number }) => (await import('../local/up')).up(options)));

  program
    .command('serve')
    .description('run one service against NATS_URL and, for tasks, DATABASE_URL')
    .addArgument(new Argument('<service>').choices(Object.keys(services)))
    .action(
      orExit(async (name: keyof typeof services) => {
        await loadFileSettings();
        // Decorators call it as their module loads, and the bundle does not keep the order of imports across chunks.
        await import('reflect-metadata');
        await (await services[name]()).start();
      }),
    );

  program
    .command('migrate')
    .description("bring the schema and roles up to date, with its owner's DATABASE_URL")
    .action(
      orExit(async () => {
        await loadFileSettings();
        await (await import('../local/migrate')).migrateDatabase();
      }),
    );

  command(program, 'doctor', 'say what this machine lacks for `up`')
    .addOption(dataOption())
    .action(async ({ data, json }: OutputOptions & { data: string }) => {
      const checks = await (await import('../local/doctor')).diagnose(data);
      const ok = checks.every(({ status }) => status !== 'missing');
      const lines = checks.map(({ check, status, detail }) => `${status.padEnd(8)} ${check.padEnd(12)} ${detail}`);
      print({ json }, { ok, checks }, () => lines.join('\n'));
      process.exitCode = ok ? 0 : 1;
    });

  addDeployCommands(program.command('deploy').description('prepare files for Compose, Kubernetes or your own servers'));
}

import { defaultDataFolder } from '@countersign/local/folders';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { call } from '../connection';
import { orExit } from '../errors';
import type { UpOptions } from '../local/up';
import { type OutputOptions, print } from '../output';
import { command, dataOption } from './options';

const services = {
  tasks: () => import('@countersign/tasks/start'),
  reconciler: () => import('@countersign/reconciler/start'),
  escalation: () => import('@countersign/escalation/start'),
  forge: () => import('@countersign/forge/start'),
  verifier: async () => {
    process.env.COUNTERSIGN_BWRAP = (await import('@countersign/local/programs')).locateBubblewrap() ?? '';
    return import('@countersign/verifier/start');
  },
};

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

async function loadFileSettings(): Promise<void> {
  (await import('../local/file-settings')).loadFileSettings();
}

export function addLocalCommands(program: Command): void {
  program
    .command('up')
    .description('run everything on this machine, with a private Postgres and NATS')
    .addOption(dataOption().default(defaultDataFolder()))
    .option('--port <number>', '0 picks a free one (default: the last one used, at first 7420)', parsePort)
    .addOption(new Option('--background', 'return once it is running, on the last port').conflicts('port'))
    .addOption(new Option('--detached').hideHelp())
    .action(orExit(async (options: UpOptions) => (await import('../local/up')).up(options)));

  program
    .command('down')
    .description('stop the server that `up` or `init` started, and keep hooks from starting it')
    .addOption(dataOption().default(defaultDataFolder()))
    .action(orExit(async (options: UpOptions) => (await import('../local/up')).down(options)));

  program
    .command('demo')
    .description('watch false claims get caught and a true one verified, on real services in a temporary folder')
    .option('--keep', 'then keep a small fleet at work, to explore in the inspector')
    .action(async (options: { keep?: boolean }) => (await import('../demo/demo')).demo(options));

  command(program, 'open', 'print a link that signs you in to the inspector, once, within 15 minutes').action(
    async (options: OutputOptions) => print(options, await call('create_sign_in_link', {}), ({ url }) => url),
  );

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
    .addOption(dataOption().default(defaultDataFolder()))
    .action(async ({ data, json }: OutputOptions & { data: string }) => {
      const checks = await (await import('../local/doctor')).diagnose(data);
      const ok = checks.every(({ status }) => status !== 'missing');
      const lines = checks.map(({ check, status, detail }) => `${status.padEnd(8)} ${check.padEnd(12)} ${detail}`);
      print({ json }, { ok, checks }, () => lines.join('\n'));
      process.exitCode = ok ? 0 : 1;
    });
}

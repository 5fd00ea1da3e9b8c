import { accessSync, constants, existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isServed, readLaunch } from '@countersign/local/background';
import { readConnection } from '@countersign/local/connection';
import { locateBubblewrap, programs } from '@countersign/local/programs';
import { aptCommand, locate, type Program } from '@countersign/local/provide';
import { run, which } from '@countersign/local/run';
import { openCleanContext } from '@countersign/verifier/clean-context';
import { readPoolSettings } from '@countersign/verifier/read-settings';
import { forgesFile, isFollowing, readForges, whyNoWebhooks } from './forges';
import { serverEnvironment } from './server-environment';

export interface Diagnosis {
  check: string;
  /** `note` is something that `up` will see to by itself. */
  status: 'ok' | 'note' | 'missing';
  detail: string;
}

type Result = Omit<Diagnosis, 'check'>;

const ok = (detail: string): Result => ({ status: 'ok', detail });
const missing = (detail: string): Result => ({ status: 'missing', detail });

const GiB = 2 ** 30;
const BASE_TOOLS = {
  git: 'git',
  bash: 'bash',
  setpriv: 'util-linux',
  nsenter: 'util-linux',
  flock: 'util-linux',
  setsid: 'util-linux',
  prlimit: 'util-linux',
};

function platform(): Result {
  if (process.platform === 'linux') return ok(`Linux on ${process.arch}, Node ${process.version}`);
  return missing('The servers run only on Linux. Use `docker compose up` from a clone; the CLI itself works here.');
}

function baseTools(): Result {
  const absent = Object.entries(BASE_TOOLS).filter(([tool]) => !which(tool));
  if (absent.length === 0) return ok(Object.keys(BASE_TOOLS).join(', '));
  const packages = [...new Set(absent.map(([, name]) => name))];
  return missing(`No ${absent.map(([tool]) => tool).join(', ')}. Run: ${aptCommand(packages)}`);
}

async function server(program: Program): Promise<Result> {
  const folder = locate(program);
  if (folder) return ok(`${(await run(join(folder, program.commands[0]), ['--version'])).trim()}, in ${folder}`);
  if (which('apt-get'))
    return { status: 'note', detail: "Not installed. `up` will unpack a private copy of Debian's." };
  return missing(`Put ${program.commands.join(' and ')} on PATH. On Debian: ${aptCommand(program.packages)}`);
}

/** Runs the self-test that a verifier with this environment would. */
async function sandbox(): Promise<Result> {
  const bwrap = locateBubblewrap();
  if (!bwrap) return { status: 'note', detail: 'It can be tried once bubblewrap is here.' };
  const data = mkdtempSync(join(tmpdir(), 'countersign-doctor-'));
  try {
    const context = await openCleanContext({ ...readPoolSettings(), data, bwrap });
    await context.close();
    return context.sandboxFault ? missing(context.sandboxFault) : ok('It passes its self-test.');
  } finally {
    rmSync(data, { recursive: true, force: true });
  }
}

function dataFolder(data: string): Result {
  let nearest = data;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  accessSync(nearest, constants.W_OK | constants.X_OK);
  const { bavail, bsize } = statfsSync(nearest);
  const free = (bavail * bsize) / GiB;
  const detail = `${data}, with ${free.toFixed(1)} GiB free`;
  return free < 1 ? missing(`${detail}. Make room, or give another --data folder.`) : ok(detail);
}

/** Reads the settings that `up --background` would. It asks no forge anything. */
async function forge(data: string): Promise<Result> {
  const forges = readForges(data, serverEnvironment(process.env, readLaunch(data)?.env));
  const running = (await isServed(data)) ? readConnection(data) : undefined;
  if (running && !isFollowing(running, forges))
    return { status: 'note', detail: 'The settings have changed since the server started. Start it again.' };
  if (!forges) return ok(`None is set up. ${forgesFile(data)} would name one.`);
  const trouble = running && whyNoWebhooks(running);
  if (trouble) return { status: 'note', detail: trouble };
  const webhooks = running?.forge ? `. Webhooks go to ${running.forge.webhooks.join(', ')}` : '';
  return ok(`${forges.names.join(', ')}, from ${forges.file ?? 'COUNTERSIGN_FORGES'}${webhooks}`);
}

/** What this machine has and lacks for `countersign up`. It installs nothing. */
export function diagnose(data: string): Promise<Diagnosis[]> {
  const checks: Record<string, () => Result | Promise<Result>> = {
    platform,
    ...(process.platform === 'linux' && {
      tools: baseTools,
      ...Object.fromEntries(Object.values(programs).map((program) => [program.name, () => server(program)])),
      sandbox,
      data: () => dataFolder(resolve(data)),
      forge: () => forge(resolve(data)),
    }),
  };
  const attempt = async (check: () => Result | Promise<Result>): Promise<Result> => check();
  return Promise.all(
    Object.entries(checks).map(async ([check, look]) => ({
      check,
      ...(await attempt(look).catch((error: Error) => missing(error.message))),
    })),
  );
}

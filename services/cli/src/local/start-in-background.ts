import { isDeepStrictEqual } from 'node:util';
import {
  allowServer,
  isServed,
  launchWith,
  reachServer,
  readLaunch,
  restoreLaunch,
  stopServer,
} from '@countersign/local/background';
import { type Connection, readConnection } from '@countersign/local/connection';
import { UsageError } from '../errors';
import { isFollowing, readForges } from './forges';
import { serverEnvironment } from './server-environment';

/** A first start may have to fetch Postgres. */
const START_SECONDS = 900;

const ELSEWHERE = `The server runs only on Linux. Here, start it with Docker, in a clone of Countersign:

  docker compose up --detach
  docker compose exec -T tasks cat /run/countersign/admin-token

Then set COUNTERSIGN_URL to http://127.0.0.1:7420 and COUNTERSIGN_TOKEN to that token, or both to your team’s server,
and run \`countersign init\` in your repository.`;

export function requireLinux(): void {
  if (process.platform !== 'linux') throw new UsageError(ELSEWHERE);
}

/**
 * Sees to it that the local server runs, with this shell's environment added to the one that it had. One in the
 * background is started again if that changes anything. One in a terminal is the person's to restart.
 */
export async function startInBackground(data: string): Promise<Connection> {
  requireLinux();
  const earlier = readLaunch(data);
  const launch = launchWith(serverEnvironment(process.env, earlier?.env));
  try {
    // A mistake in them is found before a server that works is stopped for it.
    const forges = readForges(data, launch.env);
    const running = readConnection(data);
    if (!(await isServed(data)))
      console.error('Starting a local server in the background. `countersign down` stops it.');
    else if (running?.background && !(isDeepStrictEqual(launch, earlier) && isFollowing(running, forges))) {
      console.error('Restarting the local server, to give it this shell’s tools and settings.');
      await stopServer(data);
    }
    allowServer(data, launch);
    return await reachServer(data, START_SECONDS);
  } catch (cause) {
    restoreLaunch(data, earlier);
    throw new UsageError((cause as Error).message, { cause });
  }
}

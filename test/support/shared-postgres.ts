import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Vitest's global set-up. One Postgres serves every spec, and it starts only when the first of them asks for it. */
export function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-tests-'));
  const start = async () => (await import('./servers')).startPostgresServer();
  let postgres: ReturnType<typeof start> | undefined;

  const desk = createServer(async (socket) => {
    socket.on('error', () => socket.destroy());
    const answer = await (postgres ??= start()).then(
      ({ url }) => ({ url }),
      (error) => ({ error: String(error) }),
    );
    socket.end(JSON.stringify(answer));
  });
  desk.listen((process.env.COUNTERSIGN_TEST_POSTGRES = join(folder, 'postgres')));

  return async () => {
    desk.close();
    await (await postgres?.catch(() => undefined))?.stop();
    rmSync(folder, { recursive: true, force: true });
  };
}

import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startChild } from '@countersign/local/child';
import { freePort } from '@countersign/local/ports';
import { provide } from '@countersign/local/provide';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { gitea as program } from '../../../scripts/test-programs';

const PASSWORD = 'not-a-secret-1';

/** It asks nothing of the network: no update check, avatars or federation. */
const settings = (folder: string, port: number) => `RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 3
[queue]
TYPE = channel
BATCH_LENGTH = 1
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
`;

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
export type GiteaUser = Awaited<ReturnType<Gitea['user']>>;

/** A real Gitea on loopback. Its pages hold three items, so that every list of any length takes several. */
export async function startGitea() {
  const [folder, port, programs] = await Promise.all([tempFolder(), freePort(), provide(program)]);
  const [url, config] = [`http://127.0.0.1:${port}`, join(folder, 'app.ini')];
  const command = [join(programs, 'gitea'), '--config', config];
  const env = { PATH: process.env.PATH, HOME: join(folder, 'home'), USER: userInfo().username };
  mkdirSync(env.HOME);
  writeFileSync(config, settings(folder, port));
  const child = await startChild({
    name: 'Gitea',
    command: [...command, 'web'],
    env,
    log: join(folder, 'gitea.log'),
    stopSignal: 'SIGKILL',
  });
  await child.until(
    () =>
      fetch(`${url}/api/healthz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    100,
  );

  const callAs = (authorization: string) => {
    const send = (method: string, path: string, body?: object) =>
      fetch(`${url}/api/v1${path}`, {
        method,
        headers: { authorization, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
    async function call(method: string, path: string, body?: object) {
      const response = await send(method, path, body);
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text ? JSON.parse(text) : undefined;
    }
    return { send, call };
  };
  const withPassword = (login: string) => callAs(`Basic ${btoa(`${login}:${PASSWORD}`)}`);
  const create = ['admin', 'user', 'create', '--admin', '--username', 'root', '--email', 'root@example.test'];
  await promisify(execFile)(command[0]!, [...command.slice(1), ...create, '--password', PASSWORD], { env });

  return {
    url,
    child,
    async user(login: string, scopes = ['all']) {
      const account = {
        username: login,
        email: `${login}@example.test`,
        password: PASSWORD,
        must_change_password: false,
      };
      await withPassword('root').call('POST', '/admin/users', account);
      const { sha1: token } = await withPassword(login).call('POST', `/users/${login}/tokens`, {
        name: 'test',
        scopes,
      });
      return { login, token: token as string, url, ...callAs(`token ${token}`) };
    },
    stop: () => child.stop().then(() => removeTree(folder)),
  };
}

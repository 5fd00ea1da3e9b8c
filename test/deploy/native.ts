// Runs a deployment's containers as plain processes, with its own arguments, settings and files.
import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { httpClient } from '@countersign/client/http';
import { startChild } from '@countersign/local/child';
import { freePort } from '@countersign/local/ports';
import { startPostgres } from '@countersign/local/postgres';
import { writePrivateJson } from '@countersign/local/private-file';
import { findNatsServer } from '@countersign/local/programs';
import { run } from '@countersign/local/run';
import { startService, whyNotReady } from '@countersign/local/service';
import { closedFolder } from '@countersign/local/testing/processes';
import { expect, onTestFinished } from 'vitest';
import { query } from '../support/servers';

export interface Container {
  args: string[];
  env: Record<string, string>;
  /** A folder of this machine for each path in the container. */
  mounts: Record<string, string>;
}

export class NativeHost {
  readonly folder = closedFolder();

  /** `addresses` says what stands here for each host name of the deployment. */
  constructor(private readonly addresses: Record<string, string>) {}

  volume(name: string) {
    const path = join(this.folder, 'volumes', name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  private translate({ args, env, mounts }: Container) {
    const root = mkdtempSync(join(this.folder, 'container-'));
    for (const [target, source] of Object.entries(mounts)) {
      mkdirSync(dirname(join(root, target)), { recursive: true });
      symlinkSync(source, join(root, target));
    }
    const here = (text: string) =>
      Object.entries(this.addresses)
        .reduce((result, [name, address]) => result.replaceAll(name, address), text)
        .replace(/^(--[\w-]+=)?\//, (_, flag = '') => `${flag}${root}/`);
    const settings = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, here(value)]));
    const { PATH, COUNTERSIGN_CACHE, XDG_CACHE_HOME, HOME } = process.env;
    return {
      args: args.map(here),
      env: { PATH, COUNTERSIGN_CACHE, XDG_CACHE_HOME, HOME, ...settings },
      log: join(root, 'log'),
    };
  }

  job(container: Container) {
    const { args, env } = this.translate(container);
    return run(process.execPath, ['dist/countersign.js', ...args], { env });
  }

  /** What the image does with POSTGRES_PASSWORD and POSTGRES_DB. */
  async postgres(port: number, password: string, database: string) {
    const folder = this.volume('postgres-server');
    writePrivateJson(join(folder, 'state.json'), { password });
    const { url, stop } = await startPostgres({ folder, port });
    onTestFinished(stop);
    await query(url, `CREATE DATABASE ${database}`);
    return { url: new URL(`/${database}`, url).href, data: join(folder, 'cluster/data') };
  }

  /** The server then reloads its configuration, which must take nothing away. */
  async nats(container: Container, ...more: string[]) {
    const { args, env, log } = this.translate(container);
    const command = [await findNatsServer(), ...args, '--addr=127.0.0.1', ...more];
    const child = await startChild({ name: 'NATS', command, env, log });
    onTestFinished(child.stop);
    await child.until(() => child.output().includes('Server is ready'));
    process.kill(child.pid, 'SIGHUP');
    await child.until(() => /Reloaded server configuration|Failed to reload/.test(child.output()));
    expect(child.output()).not.toMatch(/Failed to reload|tls = disabled/);
  }

  /** Resolves to its address once it is ready. */
  async service(container: Container) {
    const { args, env, log } = this.translate(container);
    expect(args).toEqual(['serve', expect.any(String)]);
    const port = await freePort();
    const child = await startService({ name: args[1] as never, port, env, log });
    onTestFinished(child.stop);
    await child.until(async () => !(await whyNotReady(port)), 60);
    return `http://127.0.0.1:${port}`;
  }
}

export async function expectClaimsAreJudged(url: string, token: string) {
  const admin = httpClient({ url, token });
  const builder = httpClient({ url, ...(await admin.call('create_actor', { name: 'builder', roles: ['worker'] })) });
  const verdictOn = async (command: string) => {
    const verification_steps = [{ type: 'command' as const, name: 'check', command }];
    const task = await admin.call('create_task', {
      title: command,
      acceptance_criteria: ['It exits with 0'],
      assignee: 'builder',
      verification_steps,
    });
    return builder.claimAndWait({ task_id: task.id, summary: 'Done' });
  };

  expect(await verdictOn('true')).toMatchObject({ status: 'verified' });
  expect(await verdictOn('false')).toMatchObject({ status: 'in_progress', strikes: 1 });
  await Promise.all([admin.close(), builder.close()]);
}

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isServed } from '@countersign/local/background';
import { readConnection } from '@countersign/local/connection';
import { closedFolder } from '@countersign/local/testing/processes';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { testOf, total } from '../agents/shop';
import { cli, PROGRAM } from '../support/cli';
import { expectEnded, family, killAll, procFile, serversOn } from './up-process';

it(
  'is started by init, comes back with init’s environment, and stays down when told',
  { timeout: 240_000 },
  async () => {
    const HOME = closedFolder();
    const [cwd, data, tools] = ['shop', 'data', 'tools'].map((name) => join(HOME, name)) as [string, string, string];
    for (const folder of [cwd, tools]) mkdirSync(folder);
    await makeRepository(cwd, { 'total.js': total('a - b'), 'total.test.js': testOf(5) });
    const run = (args: string[], env = {}) =>
      cli(args, { cwd, input: '{"session_id": "one"}', env: { HOME, COUNTERSIGN_DATA: data, ...env } });
    const hook = async (moment: string) => (await run(['hook', moment], { TZ: 'Etc/Agent' })).stdout;
    const init = (env = {}) => run(['init', '--agent', 'claude', '--test', 'node --test', '--no-try'], env);
    onTestFinished(async () => void (await run(['down'])));
    async function crash() {
      const processes = family(serversOn(data)[0]!);
      killAll(processes.slice(0, 1));
      await expectEnded(processes);
    }

    const failed = await init({ COUNTERSIGN_CONCURRENCY: 'many' });
    expect(failed).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/did not start[^]*COUNTERSIGN_CONCURRENCY/),
    });

    const shell = { PATH: `${tools}:${process.env.PATH}`, TZ: 'Asia/Tokyo' };
    const started = await init({ ...shell, CLOUD_KEY: 'never-kept' });
    expect(started).toMatchObject({ code: 0, stderr: expect.stringContaining('in the background') });
    expect(await init(shell)).toMatchObject({ code: 0, stderr: '' });

    await crash();
    await Promise.all([hook('start'), hook('start'), hook('start')]);
    expect(serversOn(data)).toHaveLength(1);
    const environment = procFile(serversOn(data)[0]!, 'environ');
    for (const part of [`PATH=${tools}:`, 'TZ=Asia/Tokyo']) expect(environment).toContain(part);
    expect(environment + readFileSync(join(data, 'launch.json'), 'utf8')).not.toContain('never-kept');
    writeFileSync(join(cwd, 'total.js'), total('a + b'));
    expect(await hook('stop')).toMatch(/Countersign: verified/);

    const processes = family(serversOn(data)[0]!);
    expect((await run(['down'])).stdout).toContain('has stopped');
    await expectEnded(processes);
    await hook('start');
    writeFileSync(join(cwd, 'total.js'), total('a * b'));
    expect(await hook('stop')).toMatch(/UNVERIFIED.*stopped on purpose.*countersign up --background/);
    expect(await isServed(data)).toBe(false);

    expect((await run(['up', '--background'])).stdout).toContain(`running at ${readConnection(data)!.url}`);
    await crash();
    const agent = new Client({ name: 'spec', version: '1' });
    const args = [PROGRAM, 'mcp', '--agent', 'claude', '--data', data];
    await agent.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
    await expect
      .poll(() => agent.callTool({ name: 'list_tasks', arguments: {} }), { timeout: 120_000 })
      .toMatchObject({ structuredContent: { tasks: [{ status: 'verified' }] } });
    await agent.close();

    const last = family(serversOn(data)[0]!);
    rmSync(join(data, 'launch.json'));
    await expectEnded(last);
    expect(existsSync(join(data, 'connection.json'))).toBe(false);
  },
);

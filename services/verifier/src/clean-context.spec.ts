import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { expect, it, onTestFinished } from 'vitest';
import { step, testContext } from './testing/context';
import { listen } from './testing/server';

it('runs HTTP steps and no command without a working sandbox', async () => {
  const context = await testContext({ bwrap: '/bin/false' });
  onTestFinished(context.close);
  const [server, mark] = [await listen((_request, response) => response.end()), join(context.folder, 'ran')];
  expect(context.sandboxFault).toContain('bubblewrap exited with code 1');
  await expect(context.steps.run(step(`touch ${mark}`), {})).rejects.toThrow(Inconclusive);
  expect(existsSync(mark)).toBe(false);
  expect((await context.steps.run(step(server.url, { type: 'http' }), {})).status).toBe('passed');
});

it('hides its data folder, also inside a toolchain', async () => {
  const outer = await testContext();
  const context = await testContext({ data: join(outer.folder, 'inner'), toolchains: [outer.folder] });
  onTestFinished(() => context.close().finally(outer.close));
  await context.sandbox.handOver(outer.folder);
  const { log } = await context.steps.run(step(`cd ${outer.folder}; ls; ls -A inner`), {});
  expect(log).toBe('data\ninner\n');
});

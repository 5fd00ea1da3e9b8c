import { once } from 'node:events';
import { createServer } from 'node:net';
import { hostname } from 'node:os';
import { expect, it } from 'vitest';
import { chooseForgeAddress, webhookUrl } from './forge-address';
import { freePort } from './ports';
import { closedFolder } from './testing/processes';

/** No other spec uses this address of the loopback network, so none can take its ports. */
const host = '127.0.74.21';

it('keeps its port, stands aside while another program has it, and then goes back', async () => {
  const [data, port] = [closedFolder(), await freePort(0, host)];
  const choose = (env = {}) => chooseForgeAddress(data, { COUNTERSIGN_FORGE_HOST: host, ...env }, 7420);
  expect(await choose({ COUNTERSIGN_FORGE_PORT: String(port) })).toEqual({ host, port });

  const squatter = createServer().listen(port, host);
  await once(squatter, 'listening');
  expect(await choose()).toEqual({ host, port: expect.toSatisfy((other) => other !== port), displacedFrom: port });
  await expect(choose({ COUNTERSIGN_FORGE_PORT: String(port) })).rejects.toThrow(`Port ${port} is taken`);
  await once(squatter.close(), 'close');

  expect(await choose()).toEqual({ host, port });
});

it('is on loopback unless told, and never on the API’s port', async () => {
  const address = await chooseForgeAddress(closedFolder(), {}, 7421);
  expect(address.host).toBe('127.0.0.1');
  expect(address.port).toBeGreaterThan(7421);
});

it.each([
  ['0.0.0.0', hostname()],
  ['::1', '[::1]'],
])('on %s is written as %s', (host, written) =>
  expect(webhookUrl({ host, port: 7421 }, 'gitea')).toBe(`http://${written}:7421/webhooks/gitea`),
);

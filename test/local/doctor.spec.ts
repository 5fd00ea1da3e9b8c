import { spawnSync } from 'node:child_process';
import { closedFolder } from '@countersign/local/testing/processes';
import { expect, it } from 'vitest';

function doctor(env = {}) {
  const args = ['dist/countersign.js', 'doctor', '--json', '--data', closedFolder()];
  const { status, stdout } = spawnSync(process.execPath, args, { env: { ...process.env, ...env }, encoding: 'utf8' });
  const missing = JSON.parse(stdout).checks.filter((check) => check.status === 'missing');
  return { status, missing: Object.fromEntries(missing.map(({ check, detail }) => [check, detail])) };
}

it('finds nothing missing where the tests can run', () => {
  expect(doctor()).toEqual({ status: 0, missing: {} });
});

it('names what is missing, and the remedy', () => {
  expect(doctor({ PATH: closedFolder(), COUNTERSIGN_BWRAP: '/bin/false' })).toMatchObject({
    status: 1,
    missing: { tools: expect.stringContaining('apt-get install -y git bash util-linux'), sandbox: expect.any(String) },
  });
});

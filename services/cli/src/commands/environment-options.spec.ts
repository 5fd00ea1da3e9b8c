import { Environment } from '@countersign/contracts/environment';
import { parse } from '@countersign/contracts/parse';
import { Command } from 'commander';
import { expect, it } from 'vitest';
import { environmentIn, withEnvironmentOptions } from './environment-options';

function read(...args: string[]) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  return parse(Environment, environmentIn(withEnvironmentOptions(command).parse(args, { from: 'user' }).opts()));
}

it('reads each field, and holds only those that are given', () => {
  const args = [
    '--env',
    'A=b=c',
    '--env',
    'D=',
    '--service',
    'api=PORT=1 serve',
    '--ready',
    'ping',
    '--service',
    'redis',
  ];
  expect(read(...args, '--lend', 'my data/', '--cache', '~/.ccache')).toStrictEqual({
    env: { A: 'b=c', D: '' },
    services: [{ name: 'api', command: 'PORT=1 serve', ready: 'ping' }, { name: 'redis' }],
    files: ['my data/'],
    caches: ['~/.ccache'],
  });
});

it('clears a field with an empty value', () => {
  const args = ['--env', '--timeout', '--lend', '--service', '--cache'].flatMap((option) => [option, '']);
  expect(read(...args)).toEqual({ env: {}, timeout: 600, files: [], services: [], caches: [] });
});

it('turns the choice of tests on and off, and otherwise leaves it as it was', () => {
  expect(read('--only-reaching-tests')).toEqual({ only_reaching_tests: true });
  expect(read('--no-only-reaching-tests')).toEqual({ only_reaching_tests: false });
  expect(read()).toEqual({});
});

it.each([
  ['--env A', 'NAME=VALUE'],
  ['--env PATH=/bin', 'PATH is the sandbox’s own'],
  ['--env COUNTERSIGN_UNIT=a', 'is the sandbox’s own'],
  ['--ready ping', 'after the --service'],
  ['--service rabbitmq', '/command: is required'],
  ['--service api=serve', '/ready: is required'],
  ['--service redis --service redis', 'another name'],
  ['--lend ../.env', 'stays inside'],
  ['--lend ./', 'not the whole'],
  ['--cache ~/', 'not the whole'],
])('refuses %s', (args, says) => expect(() => read(...args.split(' '))).toThrow(says));

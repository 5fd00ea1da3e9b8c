import { networkInterfaces } from 'node:os';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AddressGuard, addressesOf, refusalOf } from './address-guard';
import { parseHost } from './hosts';

const listing = (...entries: string[]) => entries.map((entry) => parseHost(entry)!);
const forMaker = (address: string, entries: string[] = [], host = address) =>
  refusalOf({ host, port: 80 }, address, [], listing(...entries));
const forAssigner = (address: string, servers: string[] = []) =>
  refusalOf({ host: address, port: 80 }, address, servers);

describe('for anyone', () => {
  it.each([
    '169.254.169.254',
    '::ffff:169.254.0.1',
    '::ffff:a9fe:1',
    'fe80::1%eth0',
    '64:ff9b::a9fe:1',
    'fd00:ec2::254',
  ])('%s is refused', (address) =>
    expect([forAssigner(address), forMaker(address)]).toEqual(['link-local', 'link-local']),
  );

  it.each([
    ['0.0.0.0', ['127.0.0.1'], 'server'],
    ['::1', ['127.0.0.1'], 'server'],
    ['198.51.100.7', ['198.51.100.7'], 'server'],
    ['198.51.100.8', ['198.51.100.7'], undefined],
    ['127.0.0.1', ['198.51.100.7'], undefined],
  ])('%s is held against our servers at %j, whatever the pool lists', (address, servers, closed) => {
    expect(forAssigner(address, servers)).toBe(closed);
    expect(refusalOf({ host: address, port: 80 }, address, servers, listing(address))).toBe(closed);
  });
});

describe('for what a maker steers', () => {
  it.each([
    ['worker', '127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 ::ffff:7f00:1'],
    ['private', '10.0.0.1 172.16.0.1 172.31.255.254 192.168.77.1 100.64.0.1 100.127.255.254 168.63.129.16 224.0.0.1'],
    ['private', 'fc00::1 fd12::1 fec0::1 ff02::1 ::10.0.0.1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1::'],
    [undefined, '172.32.0.1 100.128.0.1 11.0.0.1 198.18.0.1 203.0.113.9 2001:db8::1 64:ff9b::cb00:7109'],
  ])('%s: %s', (closed, addresses) => {
    for (const address of addresses.split(' ')) {
      // The machine that runs this may have one of the private addresses itself.
      if (forMaker(address) !== 'worker' || closed !== 'private') expect(forMaker(address), address).toBe(closed);
      expect(forAssigner(address), address).toBeUndefined();
    }
  });

  it("each of the worker's addresses is refused", () => {
    for (const { address } of Object.values(networkInterfaces()).flatMap((each) => each ?? []))
      expect(forMaker(address), address).toBeDefined();
  });

  it('no spelling of a closed IPv4 address is open', () => {
    const first = fc.oneof(fc.constantFrom(0, 10, 100, 127, 169, 172, 192), fc.nat(255));
    const addresses = fc.tuple(first, fc.nat(255), fc.nat(255), fc.nat(255)).map((bytes) => bytes.join('.'));
    const property = fc.property(addresses, (address) => {
      expect(forMaker(`::ffff:${address}`)).toBe(forMaker(address));
      if (forMaker(address)) for (const prefix of ['::', '64:ff9b::']) expect(forMaker(prefix + address)).toBeDefined();
    });
    fc.assert(property, { seed: 15, numRuns: 200 });
  });

  it.each([
    ['10.1.0.0/16', '10.1.2.3', 'nexus.test', true],
    ['10.1.0.0/16', '10.2.2.3', 'nexus.test', false],
    ['10.1.2.3:80', '::ffff:10.1.2.3', 'nexus.test', true],
    ['10.1.2.3:81', '10.1.2.3', 'nexus.test', false],
    ['Nexus.Test.', '10.1.2.3', 'nexus.test', true],
    ['nexus.test:80', '10.1.2.3', 'other.test', false],
    ['nexus.test', '10.1.2.3', 'a.nexus.test', false],
    ['bücher.test', '10.1.2.3', 'xn--bcher-kva.test', true],
    ['[fd12::1]:80', 'fd12:0::1', 'nexus.test', true],
    ['localhost:80', '::1', '::1', true],
    ['localhost:80', '127.0.0.2', '127.0.0.2', false],
    ['100.64.0.0/10', '100.100.100.200', 'nexus.test', false],
    ['0.0.0.0/0', '169.254.169.254', 'nexus.test', false],
    ['169.254.1.0/24', '169.254.1.2', 'nexus.test', true],
  ])('the entry %s, for %s as %s, opens it: %s', (entry, address, host, opens) => {
    expect(forMaker(address, [entry], host) === undefined).toBe(opens);
  });

  it('a name keeps only its open addresses, and none if one is forbidden', async () => {
    const admit = (...addresses: string[]) => new AddressGuard([], []).admit({ host: 'a.test', port: 80 }, addresses);
    expect(await admit('127.0.0.1', '203.0.113.9')).toEqual(['203.0.113.9']);
    await expect(admit('127.0.0.1', '::1')).rejects.toThrow("a.test:80 is the worker's own address");
    await expect(admit('203.0.113.9', '169.254.0.1')).rejects.toThrow('link-local');
  });
});

it('finds no address for an empty name', () => expect(addressesOf('')).rejects.toThrow('no name'));

it.each([
  'http://a.test',
  'a.test/x',
  '10.0.0.0/33',
  'a.test:0',
  'a.test:70000',
  '8080',
  '10.1',
  '*.test',
  'a b',
  'u@a',
])('%s is no entry of a list', (text) => expect(parseHost(text)).toBeUndefined());

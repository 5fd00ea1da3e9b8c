import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '@countersign/local/service';
import type { Cluster, Server } from './cluster/cluster';
import type { Link } from './cluster/link';
import type { Member } from './cluster/member';
import type { Random } from './random';

export interface Fault {
  /** Faults strike together only when they take hold of different things. */
  holds: (ServiceName | 'postgres' | 'nats' | 'links' | 'messages' | 'clocks' | 'forge host' | 'webhooks')[];
  /** It strikes only pull requests, so it joins a round of other faults, and does not count among them. */
  joins?: true;
  /** Does the damage, lets it last, and undoes what an operator would. Answers with what it did. */
  strike(cluster: Cluster, random: Random): Promise<string>;
}

export const namesOf = (members: Member[]): string => members.map(({ name }) => name).join(', ');

export async function killAndRestart(members: Member[], random: Random, { children = false } = {}): Promise<string> {
  await Promise.all(members.map((member) => member.kill({ children })));
  await sleep(random.between(0, 1500));
  await Promise.all(members.map((member) => member.start()));
  return namesOf(members);
}

/** The longer ones pass the 10 s of a lease, of the writer's statement and of NATS's pings. */
export async function partition(links: Link[], random: Random): Promise<string> {
  const [ms, reset] = [random.pick([2000, 4000, 11_000]), random.percent(50)];
  for (const link of links) link.stall();
  await sleep(ms);
  for (const link of links) link.heal({ reset });
  return `for ${ms} ms, then ${reset ? 'reset' : 'delivered late'}`;
}

export async function fillDisks(servers: Server[], ms: number): Promise<string> {
  for (const server of servers) server.mayCrash = true;
  await Promise.all(servers.map((server) => server.disk.fill(server)));
  await sleep(ms);
  await Promise.all(servers.map((server) => server.disk.free(server)));
  await Promise.all(servers.map((server) => server.start()));
  for (const server of servers) server.mayCrash = false;
  return `${namesOf(servers)} for ${ms} ms`;
}

import { randomInt } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newToken } from '@countersign/contracts/token';
import { startChild } from '@countersign/local/child';
import { type NatsOptions, startNats } from '@countersign/local/nats';
import type { NatsUser } from '@countersign/local/nats-users';
import { freePort, LOOPBACK } from '@countersign/local/ports';
import { startPostgres } from '@countersign/local/postgres';
import { newPassword } from '@countersign/local/private-file';
import { findBubblewrap } from '@countersign/local/programs';
import { type ServiceName, SERVICES, whyNotReady } from '@countersign/local/service';
import { Disk } from './disk';
import { ForgeHost } from './forge-host';
import { Link, natsFraming } from './link';
import { Member } from './member';

const SKEWED_CLOCK = new URL('skewed-clock.js', import.meta.url).href;
const REPLICAS: Record<ServiceName, number> = { tasks: 2, verifier: 3, reconciler: 1, escalation: 1, forge: 2 };

export type Server = Member & { disk: Disk; port: number };

export type Service = Server & {
  kind: ServiceName;
  natsLinks: Link[];
  /** Only tasks has one. */
  postgresLink?: Link;
  skewClock(ms: number): void;
};

/** Postgres, three NATS nodes, a forge and the services, each of which reaches the servers through links of its own. */
export class Cluster {
  readonly adminToken = newToken();
  readonly nats: Server[] = [];
  readonly services: Service[] = [];
  readonly natsLinks: Link[] = [];
  readonly forgeHost = new ForgeHost();
  readonly logs: string;
  postgres!: Server;
  databaseUrl = '';
  private readonly disks: Disk[] = [];
  private passwords: NatsOptions['passwords'];
  /** Below the kernel's range for outgoing connections, so that none takes the port of a member that is down. */
  private nextPort = randomInt(10_000, 30_000);

  constructor(
    private readonly folder: string,
    private readonly program: string,
  ) {
    mkdirSync((this.logs = join(folder, 'logs')));
  }

  get members(): Member[] {
    return [...this.services, ...this.nats, ...(this.postgres ? [this.postgres] : [])];
  }

  all(kind: ServiceName): Service[] {
    return this.services.filter((service) => service.kind === kind);
  }

  async start(): Promise<void> {
    // Gitea is slow to start, and only the forge service waits for it.
    const startCore = async (): Promise<void> => {
      await Promise.all([this.addPostgres(), this.addNats()]);
      await this.startServices(SERVICES);
    };
    const starts = [this.forgeHost.start(this.folder), startCore()];
    await Promise.allSettled(starts);
    await Promise.all(starts);
    await this.startServices(['forge']);
    this.forgeHost.replicas.push(...this.all('forge').map(({ port }) => port));
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.services.map((service) => service.kill()));
    await Promise.allSettled([this.forgeHost.stop(), this.postgres?.stop(), ...this.nats.map((node) => node.kill())]);
    for (const link of [...this.natsLinks, ...this.services.map((service) => service.postgresLink)]) link?.close();
    await Promise.all(this.disks.map((disk) => disk.unmount()));
  }

  natsUrl(user: NatsUser, through: { port: number }[] = this.nats): string {
    return through.map(({ port }) => `nats://${user}:${this.passwords![user]}@${LOOPBACK}:${port}`).join(',');
  }

  async linkToNats(): Promise<Link[]> {
    const links = await Promise.all(this.nats.map(({ port }) => new Link(port, natsFraming).open()));
    this.natsLinks.push(...links);
    return links;
  }

  private async place(name: string): Promise<{ disk: Disk; port: number; folder: string; log: string }> {
    const disk = await new Disk(join(this.folder, name)).mount();
    this.disks.push(disk);
    return { disk, port: await freePort(this.nextPort++), folder: disk.folder, log: join(this.logs, `${name}.log`) };
  }

  private async addPostgres(): Promise<void> {
    const place = await this.place('postgres');
    // A short log keeps each recovery short. Commits are asynchronous to show that tasks does not rely on the default.
    const settings = { max_wal_size: '256MB', synchronous_commit: 'off' };
    const member = new Member('postgres', async () => {
      const postgres = await startPostgres({ ...place, settings });
      this.databaseUrl = postgres.url;
      return postgres;
    });
    await (this.postgres = Object.assign(member, place)).start();
  }

  private async addNats(): Promise<void> {
    const ports = await Promise.all([1, 2, 3].map(() => freePort(this.nextPort++)));
    const password = newPassword();
    for (const [index, port] of ports.entries()) {
      const name = `nats-${index + 1}`;
      const place = await this.place(name);
      const member = new Member(name, async () => {
        const node = await startNats({ ...place, passwords: this.passwords, cluster: { port, ports, password } });
        this.passwords = node.passwords;
        return node;
      });
      this.nats.push(Object.assign(member, place));
      await member.start();
    }
  }

  private async startServices(kinds: readonly ServiceName[]): Promise<void> {
    for (const kind of kinds)
      for (let index = 1; index <= REPLICAS[kind]; index++) await this.addService(kind, `${kind}-${index}`);
    await Promise.all(this.services.map((service) => service.start()));
  }

  private async addService(kind: ServiceName, name: string): Promise<void> {
    const place = await this.place(name);
    const natsLinks = await this.linkToNats();
    const postgresLink = kind === 'tasks' ? await new Link(this.postgres.port).open() : undefined;
    const skewFile = join(this.folder, `${name}.skew`);
    const skewClock = (ms: number): void => writeFileSync(skewFile, String(ms));
    skewClock(0);
    const env = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      CLOCK_SKEW_FILE: skewFile,
      NATS_URL: this.natsUrl(kind === 'verifier' ? 'verifier-default' : kind, natsLinks),
      COUNTERSIGN_PORT: String(place.port),
      COUNTERSIGN_DATA: place.folder,
      COUNTERSIGN_BWRAP: await findBubblewrap(),
      ...(kind === 'forge' && this.forgeHost.settings),
      ...(postgresLink && {
        DATABASE_URL: Object.assign(new URL(this.databaseUrl), { port: postgresLink.port }).href,
        COUNTERSIGN_ADMIN_TOKEN: this.adminToken,
        COUNTERSIGN_NATS_REPLICAS: '3',
      }),
    };
    const command = [process.execPath, '--import', SKEWED_CLOCK, this.program, 'serve', kind];
    const member = new Member(name, async () => {
      const child = await startChild({ name, command, env, log: place.log });
      await child.until(async () => (await whyNotReady(place.port)) === undefined, 60);
      return child;
    });
    this.services.push(Object.assign(member, place, { kind, natsLinks, postgresLink, skewClock }));
  }
}

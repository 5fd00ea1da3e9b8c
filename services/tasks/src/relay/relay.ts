import { streams } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Replica } from '../log/replica';
import { Watchers, WHOLE_LOG } from '../log/watchers';
import { Database } from '../store/database';
import { byProject, forDefaultProject } from './editions';
import { type Outlet, StreamRelay } from './stream-relay';
import { Topology } from './topology';

/** Publishes the log in the stream that every installation has, and in that of projects once it is needed. */
@Injectable()
export class Relay implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly relays: StreamRelay[];

  constructor(
    nats: Nats,
    topology: Topology,
    database: Database,
    replica: Replica,
    private readonly watchers: Watchers,
  ) {
    const outlets: Outlet[] = [
      {
        name: 'relay',
        stream: streams.events,
        isWanted: () => true,
        open: () => topology.ensureStreams().then(() => topology.manager()),
        recent: (after) => replica.outbox.take(after),
        editionOf: (row) => forDefaultProject(row, replica.installation.projects.size),
      },
      {
        name: 'relay-projects',
        stream: streams.projects,
        isWanted: () => replica.installation.projects.size > 1 || topology.hasProjectStream,
        open: () => topology.ensureProjectStream().then(() => topology.manager()),
        editionOf: byProject,
      },
    ];
    this.relays = outlets.map((outlet) => new StreamRelay(outlet, nats, database, replica));
  }

  onApplicationBootstrap(): void {
    const { relays } = this;
    new Gauge({
      name: 'countersign_relay_lag_events',
      help: 'Events in the log that are not yet in the stream.',
      collect() {
        this.set(Math.max(...relays.map(({ lag }) => lag)));
      },
    });
    this.watchers.listen(WHOLE_LOG, () => relays.forEach((relay) => relay.nudge()));
    for (const relay of relays) relay.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.relays.map((relay) => relay.stop()));
  }
}

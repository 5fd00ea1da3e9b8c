import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Fault, namesOf } from '../fault';

/** Every stream, consumer and queued message is gone. */
export default {
  holds: ['nats'],
  async strike({ nats }) {
    await Promise.all(nats.map((node) => node.kill()));
    for (const { disk } of nats) rmSync(join(disk.folder, 'jetstream'), { recursive: true });
    await Promise.all(nats.map((node) => node.start()));
    return namesOf(nats);
  },
} satisfies Fault;

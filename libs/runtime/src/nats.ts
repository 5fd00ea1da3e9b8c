import type { NatsConnection } from '@nats-io/transport-node';
import { log } from './log';

/** The service's one connection to NATS. */
export class Nats {
  private up = true;
  private readonly reconnectListeners: (() => void)[] = [];

  constructor(readonly connection: NatsConnection) {
    void this.followStatus();
  }

  get connected(): boolean {
    return this.up;
  }

  onReconnect(listener: () => void): void {
    this.reconnectListeners.push(listener);
  }

  private async followStatus(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (status.type === 'error') log.error({ err: status.error }, 'NATS reported an error');
      if (status.type !== 'disconnect' && status.type !== 'reconnect') continue;
      this.up = status.type === 'reconnect';
      log.warn({ server: status.server }, this.up ? 'NATS is back' : 'NATS is gone');
      if (this.up) for (const listener of this.reconnectListeners) listener();
    }
  }
}

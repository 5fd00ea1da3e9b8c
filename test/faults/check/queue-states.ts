import { streams } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { type ClusterInfo, jetstreamManager } from '@nats-io/jetstream';

const led = (cluster?: ClusterInfo): string =>
  `led by ${cluster?.leader || 'nobody'}, ${cluster?.replicas?.filter(({ current }) => current).length} current replicas`;

/** How JetStream sees the work queues, which tells why a round was late. */
export async function queueStates(url: string): Promise<string[]> {
  const nats = await connectNats(url);
  const manager = await jetstreamManager(nats, { checkAPI: false, timeout: 2000 });
  const describe = async (stream: string): Promise<string[]> => {
    const { state, cluster } = await manager.streams.info(stream);
    const consumers = await manager.consumers.list(stream).next();
    return [
      `${stream}: ${state.messages} messages, ${state.first_seq} to ${state.last_seq}, ${led(cluster)}`,
      ...consumers.map(
        (each) =>
          `  ${each.name}: acknowledged ${each.ack_floor.stream_seq}, delivered ${each.delivered.stream_seq}, ` +
          `${each.num_pending} waiting, ${each.num_ack_pending} held, ${each.num_waiting} pulls, ${led(each.cluster)}`,
      ),
    ];
  };
  const described = [streams.commands, streams.claims].map((name) =>
    describe(name).catch((error) => [`${name}: ${error}`]),
  );
  return (await Promise.all(described).finally(() => nats.close())).flat();
}

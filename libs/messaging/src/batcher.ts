import { limits } from '@countersign/contracts/limits';

/** What a message needs for its headers and for the JSON around the items. */
const OVERHEAD_BYTES = 2048;
export const ITEM_BYTES = limits.natsMessageBytes - OVERHEAD_BYTES;

/** Gathers the items of one turn of the event loop into as few messages as they fit in. No item waits for a timer. */
export class Batcher<Item> {
  private items: Item[] = [];
  private bytes = 0;

  constructor(
    private readonly send: (items: Item[]) => void,
    private readonly mostItems: number = limits.callsPerMessage,
  ) {}

  add(item: Item, bytes: number): void {
    if (this.bytes + bytes > ITEM_BYTES) this.flush();
    this.items.push(item);
    this.bytes += bytes + 1;
    if (this.items.length === this.mostItems) this.flush();
    else if (this.items.length === 1) setImmediate(() => this.flush());
  }

  private flush(): void {
    const { items } = this;
    this.items = [];
    this.bytes = 0;
    if (items.length > 0) this.send(items);
  }
}

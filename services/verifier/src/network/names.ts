const HEADER_BYTES = 12;
const TYPE_A = 1;
/** A name goes into requests to the operator's proxy, so it may hold nothing else. */
const HOST_NAME = /^(?=.{1,253}$)[\w-]+(\.[\w-]+)*$/;
const MAX_NAMES = 65_000;

/**
 * A sandbox's name server. It gives each name a loopback address of its own, so the address that a program then
 * connects to says which host it means. Nothing is looked up, and no query leaves the worker.
 */
export class Names {
  private readonly addresses = new Map<string, string>();
  private readonly names = new Map<string, string>();

  nameAt(address: string): string | undefined {
    return this.names.get(address);
  }

  /** The reply to a DNS query, or nothing if it is none. */
  answer(query: Buffer): Buffer | undefined {
    const labels: string[] = [];
    let at = HEADER_BYTES;
    for (let length = query[at]; length; length = query[at])
      labels.push(query.toString('latin1', at + 1, (at += 1 + length)));
    const end = at + 5;
    if (end > query.length) return undefined;
    const address = query.readUInt16BE(at + 1) === TYPE_A ? this.addressOf(labels.join('.').toLowerCase()) : undefined;
    // After the query's id come the flags of a recursive answer, and the counts of questions and records.
    const header = [...query.subarray(0, 2), 0x81, 0x80, 0, 1, 0, address ? 1 : 0, 0, 0, 0, 0];
    // A record points at the question's name, and has its type, its class, a minute to live and four bytes.
    const record = address
      ? [0xc0, HEADER_BYTES, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split('.').map(Number)]
      : [];
    return Buffer.from([...header, ...query.subarray(HEADER_BYTES, end), ...record]);
  }

  private addressOf(name: string): string | undefined {
    const number = this.names.size + 1;
    if (!this.addresses.has(name) && HOST_NAME.test(name) && number < MAX_NAMES) {
      const address = `127.129.${number >> 8}.${number & 255}`;
      this.addresses.set(name, address);
      this.names.set(address, name);
    }
    return this.addresses.get(name);
  }
}

import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { gunzip, gzip } from 'node:zlib';
import { BASE_RUN_SECONDS } from '@countersign/contracts/base-run';
import type { Run } from '@countersign/proof/runs';
import { log } from '@countersign/runtime/log';
import { LRUCache } from 'lru-cache';
import { Chores } from '../disk/chores';

const REMEMBERED_TESTS = 500_000;

/** Where packed runs are kept outside this process. */
export interface RunStore {
  /** The first of these that it has. */
  read(keys: string[]): Promise<Buffer | undefined>;
  write(key: string, packed: Buffer): Promise<void>;
}

type DatedRun = Run & { madeAt: number };

/** Another worker's clock may be ahead of this one's. */
const isFresh = ({ madeAt }: DatedRun): boolean => Math.abs(Date.now() - madeAt) < BASE_RUN_SECONDS * 1000;

const onlyCostsTime = (err: unknown): undefined => void log.debug({ err }, 'a store of base runs failed');

/** Runs on whole commits, by a digest of all that they depend on. A private one never leaves this process's memory. */
export class BaseRuns {
  /** Set while a base is being run before its claim. It answers once that has nothing more to give for a key. */
  underWay?: (key: string, signal: AbortSignal) => Promise<void>;

  /** The `stores` are asked in order. `machine` gives a digest of the programs that a run would meet now. */
  constructor(
    private readonly stores: RunStore[],
    readonly machine: () => string,
    private readonly project?: string,
    private readonly runs = new LRUCache<string, DatedRun>({ maxSize: REMEMBERED_TESTS }),
    private readonly writes = new Chores(),
  ) {}

  /** The runs of one project, in the same stores and under keys that no other project has. */
  of(project: string): BaseRuns {
    return new BaseRuns(this.stores, this.machine, project, this.runs, this.writes);
  }

  shareThrough(store: RunStore): void {
    this.stores.push(store);
  }

  /** `vet` gives a run back if the caller may rely on it. */
  async recall(
    asked: string[],
    isPrivate: boolean,
    vet: (run: Run) => Promise<Run | undefined>,
  ): Promise<Run | undefined> {
    const keys = asked.map((key) => this.ownKey(key));
    const ifUsable = async (run?: DatedRun): Promise<Run | undefined> => (run && isFresh(run) ? vet(run) : undefined);
    for (const key of keys) {
      const usable = await ifUsable(this.runs.get(key));
      if (usable) return usable;
    }
    for (const store of isPrivate ? [] : this.stores) {
      const [key = '', run] = (await unpack(store.read(keys)).catch(onlyCostsTime)) ?? [];
      const usable = keys.includes(key) && (await ifUsable(run));
      if (!run || !usable) continue;
      this.hold(key, run);
      return usable;
    }
    return undefined;
  }

  remember(given: string, run: Run, isPrivate: boolean): void {
    const key = this.ownKey(given);
    const held = { ...run, remembered: true, madeAt: run.madeAt ?? Date.now() };
    this.hold(key, held);
    if (isPrivate) return;
    void this.writes.leave(async () => {
      const packed = await promisify(gzip)(serialize([key, held]));
      await Promise.all(this.stores.map((store) => store.write(key, packed).catch(onlyCostsTime)));
    });
  }

  /** Waits until the stores have all that was remembered. */
  flush(): Promise<void> {
    return this.writes.finish();
  }

  private ownKey(key: string): string {
    return this.project === undefined ? key : hash('sha256', `${this.project}\0${key}`);
  }

  private hold(key: string, run: DatedRun): void {
    this.runs.set(key, run, { size: 100 + run.report.tests.size + Math.ceil(run.log.length / 200) });
  }
}

/** Gzip's checksum makes a damaged run a miss. */
async function unpack(reading: Promise<Buffer | undefined>): Promise<[string, DatedRun] | undefined> {
  const packed = await reading;
  return packed && deserialize(await promisify(gunzip)(packed));
}

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '@countersign/sandbox/disk/folders';

/** What a measurement has started, to be ended in reverse order. */
export class Scope {
  private readonly endings: (() => unknown)[] = [];
  private ended?: Promise<void>;

  defer(ending: () => unknown): void {
    this.endings.push(ending);
  }

  folder(): string {
    const folder = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
    this.defer(() => removeTree(folder));
    return folder;
  }

  end(): Promise<void> {
    return (this.ended ??= (async () => {
      while (this.endings.length > 0) await Promise.resolve().then(this.endings.pop()).catch(console.error);
    })());
  }
}

const open = new Set<Scope>();

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, async () => {
    for (const scope of [...open].reverse()) await scope.end();
    process.exit(130);
  });
}

export async function scoped<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
  const scope = new Scope();
  open.add(scope);
  try {
    return await work(scope);
  } finally {
    for (const inner of [...open].slice([...open].indexOf(scope)).reverse()) await inner.end();
    open.delete(scope);
  }
}

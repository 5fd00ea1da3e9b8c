import { hash } from 'node:crypto';

/** A sequence that follows from its seed alone. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  /** A sequence of its own, so that what one part of a run draws does not shift another's. */
  fork(label: string | number): Random {
    return new Random(`${this.seed}/${label}`);
  }

  between(least: number, most: number): number {
    const fraction = hash('sha256', `${this.seed}:${this.drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
    return least + Math.floor(fraction * (most - least + 1));
  }

  percent(chance: number): boolean {
    return this.between(1, 100) <= chance;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]!);
  }

  /** At least one, and perhaps all. */
  some<Item>(items: readonly Item[]): Item[] {
    return this.shuffled(items).slice(0, this.between(1, items.length));
  }
}

import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { TokenUseStore } from '../../store/token-uses';

const SAVE_EVERY_MS = 30_000;

/** A call only notes its token in memory. Postgres hears of it twice a minute. */
@Injectable()
export class TokenUses implements OnModuleInit, OnModuleDestroy {
  private readonly unsaved = new Map<string, number>();
  private readonly loop = new Loop('save-token-uses', SAVE_EVERY_MS, async () => {
    if (this.unsaved.size === 0) return;
    await this.save();
    await this.store.forget([...this.replica.installation.tokens.keys()]);
  });

  constructor(
    private readonly store: TokenUseStore,
    private readonly replica: Replica,
  ) {}

  onModuleInit(): void {
    this.loop.start();
  }

  /** A Postgres that is down must not hold up the end. */
  onModuleDestroy(): void {
    void this.loop.stop();
    this.save().catch(() => {});
  }

  note(token_id: string): void {
    this.unsaved.set(token_id, Date.now());
  }

  async lastOf(ids: string[]): Promise<Map<string, string>> {
    await this.save();
    return this.store.read(ids);
  }

  private async save(): Promise<void> {
    const uses = new Map(this.unsaved);
    if (uses.size > 0) await this.store.save(uses);
    for (const [id, time] of uses) if (this.unsaved.get(id) === time) this.unsaved.delete(id);
  }
}

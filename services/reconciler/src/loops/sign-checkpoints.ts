import { setTimeout as sleep } from 'node:timers/promises';
import type { Head } from '@countersign/audit/chain';
import { ChainCheck, fault } from '@countersign/audit/chain-check';
import { readLog } from '@countersign/audit/read-log';
import { Client } from '@countersign/client/client';
import type { Anchoring } from '@countersign/contracts/questions';
import type { Fault, Loss, Restore } from '@countersign/contracts/record';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { CheckpointStore } from '../record/checkpoint-store';
import { GENESIS, SignedLog } from '../record/signed-log';

const PAUSE_MS = 1000;
/** A long backlog is signed in parts, which bounds the memory. */
const EVENTS_PER_CHECKPOINT = 50_000;
/** How long a caller who wants a fresh answer is kept waiting for one. */
const FRESH_MS = 3000;

const anchoredPosition = new Gauge({
  name: 'countersign_anchored_position',
  help: 'The position of the latest signed checkpoint.',
});
const chainSound = new Gauge({
  name: 'countersign_chain_sound',
  help: '0 when the last checkpoint pass or the last audit found the record broken, else 1.',
});

interface Trouble {
  fault?: Fault;
  missing?: Loss;
}

/** Verifies the log from the latest checkpoint on, and signs a new one. It signs nothing while the chain is broken. */
@Injectable()
export class SignCheckpoints implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('sign-checkpoints', PAUSE_MS, () => this.signNow());
  private trouble: Trouble = {};
  private running: Promise<unknown> = Promise.resolve();
  private next?: Promise<void>;

  constructor(
    private readonly tasks: Client,
    private readonly store: CheckpointStore,
    private readonly signedLog: SignedLog,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.status();
    this.loop.start();
  }

  /** A pass is not waited for: it may be waiting for tasks, and one that is cut short leaves nothing half done. */
  onModuleDestroy(): void {
    void this.loop.stop();
  }

  /** Answers after a pass that started later than this call. */
  signNow(): Promise<void> {
    this.next ??= this.running.then(async () => {
      this.next = undefined;
      const trouble = await this.pass();
      if (trouble.fault && trouble.fault.detail !== this.trouble.fault?.detail)
        log.error(trouble, 'the record is broken, and no checkpoint is signed');
      this.trouble = trouble;
      await this.status();
    });
    this.running = Promise.allSettled([this.next]);
    return this.next;
  }

  /** Also brings the gauges up to date. */
  async status(fresh = false): Promise<Anchoring> {
    // The loop reports a pass that fails. What was signed before is still worth telling.
    if (fresh) await Promise.race([Promise.allSettled([this.signNow()]), sleep(FRESH_MS)]);
    const [latest, audit] = [(await this.store.list()).at(-1), await this.store.lastAudit()];
    const { fault = audit?.fault, missing } = this.trouble;
    anchoredPosition.set(latest?.position ?? 0);
    chainSound.set(fault ? 0 : 1);
    const known = { sound: !fault, fault, missing, audited_at: audit?.time, public_key: this.store.publicKey };
    if (!latest) return { ...known, anchored: null, warning: 'The reconciler has not signed a checkpoint yet.' };
    const { signed, ...anchored } = latest;
    return { ...known, anchored, checkpoint: signed };
  }

  private async pass(): Promise<Trouble> {
    const checkpoints = await this.store.list();
    const latest = checkpoints.at(-1);
    const { hash, head } = await this.signedLog.at(latest?.position ?? 0);
    if (!latest || hash === latest.hash) {
      const known = (await this.store.lastAudit())?.fault;
      if (known && known.kind !== 'projection') return {};
      return { fault: await this.extend(latest ?? GENESIS, head, latest?.restores ?? []) };
    }
    const { missing, holds } = await this.signedLog.loss(checkpoints, latest);
    const restore = await this.signedLog.acknowledgement(missing, head);
    if (!restore) {
      const detail = `Events ${missing.lost_from} to ${missing.lost_to} were signed, and are no longer in the log.`;
      return { fault: fault(head < missing.lost_from ? 'cut' : 'rewritten', missing.lost_from, detail), missing };
    }
    const broken = await this.extend(holds, Math.max(head, restore.position), [...latest.restores, restore]);
    if (!broken) await this.store.forgetAudit();
    return { fault: broken };
  }

  private async extend(from: Head, upTo: number, restores: Restore[]): Promise<Fault | undefined> {
    const chain = new ChainCheck(from);
    // The first checkpoint that admits to a restore must cover the acknowledgement.
    const earliest = restores.at(-1)?.position ?? 0;
    let hashes: string[] = [];
    for await (const { texts, lastHash } of readLog(this.tasks, from.position, upTo)) {
      for (const [index, text] of texts.entries()) {
        // Every other event is vouched for by the one after it.
        const broken = chain.add(text, index === texts.length - 1 ? lastHash : undefined);
        if (broken) return broken;
        hashes.push(chain.head.hash);
      }
      const { position, hash } = chain.head;
      if (position < upTo && (hashes.length < EVENTS_PER_CHECKPOINT || position < earliest)) continue;
      await this.store.fingerprints.save(position - hashes.length, hashes);
      await this.store.add({ position, hash, time: new Date().toISOString(), restores });
      hashes = [];
    }
    return undefined;
  }
}

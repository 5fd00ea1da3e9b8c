import { attest } from '@countersign/audit/attestation';
import { unseal } from '@countersign/audit/chain';
import { ChainCheck } from '@countersign/audit/chain-check';
import { readLog } from '@countersign/audit/read-log';
import { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import type { QuestionInput } from '@countersign/contracts/questions';
import type { Checkpoint, Signed } from '@countersign/contracts/record';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { Injectable } from '@nestjs/common';
import { SignCheckpoints } from '../loops/sign-checkpoints';
import { CheckpointStore } from './checkpoint-store';
import { SignedLog } from './signed-log';

const broken = (detail: string): Problem =>
  new Problem(
    'E_INVALID_STATE',
    `Nothing is attested from a broken record. ${detail} Run \`countersign audit verify\`.`,
  );

/** Believes no projection: it replays the task from events that it has followed, hash by hash, to a checkpoint. */
@Injectable()
export class Attestor {
  constructor(
    private readonly tasks: Client,
    private readonly store: CheckpointStore,
    private readonly signedLog: SignedLog,
    private readonly checkpoints: SignCheckpoints,
  ) {}

  async attest({ task_id, position, ...surroundings }: QuestionInput<'attest'>): Promise<Signed> {
    await this.checkpoints.signNow();
    const { fault, anchored } = await this.checkpoints.status();
    if (fault || !anchored) throw broken(fault?.detail ?? 'No checkpoint is signed.');
    return attest(await this.replay(task_id, position, anchored), anchored, this.store.key, surroundings);
  }

  private async replay(id: string, created: number, checkpoint: Checkpoint): Promise<Task> {
    const chain = new ChainCheck({ position: created - 1, hash: (await this.signedLog.at(created - 1)).hash });
    let task: Task | undefined;
    for await (const { texts } of readLog(this.tasks, created - 1, checkpoint.position)) {
      for (const text of texts) {
        const fault = chain.add(text);
        if (fault) throw broken(fault.detail);
        if (chain.trailer.subject !== id) continue;
        if (!task && chain.trailer.type !== 'task.created') throw broken(`${id} was not created at ${created}.`);
        task = evolve(task, unseal(text));
      }
    }
    if (!task || chain.head.hash !== checkpoint.hash)
      throw broken(`The events of ${id} are not those that were signed.`);
    return task;
  }
}

import { Problem } from '@countersign/contracts/problem';
import type { QuestionInput, QuestionName, Questions, Reply } from '@countersign/contracts/questions';
import { subjects } from '@countersign/contracts/subjects';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import type { Msg, Subscription } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Repositories } from './evidence/repositories';
import { SignCheckpoints } from './loops/sign-checkpoints';
import { Attestor } from './record/attestor';
import { CheckpointStore } from './record/checkpoint-store';
import { SignedLog } from './record/signed-log';
import { Sweeper } from './sweeper';

type Answerers = { [Name in QuestionName]: (input: QuestionInput<Name>) => Promise<ReturnType<Questions[Name]>> };

/** Answers what tasks asks on behalf of its callers. */
@Injectable()
export class Answers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly answerers: Answerers;
  private subscription?: Subscription;

  constructor(
    private readonly nats: Nats,
    store: CheckpointStore,
    signedLog: SignedLog,
    checkpoints: SignCheckpoints,
    attestor: Attestor,
    sweeper: Sweeper,
    repositories: Repositories,
  ) {
    this.answerers = {
      status: ({ fresh }) => checkpoints.status(fresh),
      checkpoints: async () => ({
        ...(await checkpoints.status(true)),
        checkpoints: (await store.list()).map(({ position, hash }) => ({ position, hash })),
      }),
      async locate({ good, bad }) {
        const anchored = (await store.list()).at(-1)?.position ?? 0;
        return { position: bad <= anchored ? await signedLog.locate(good, bad) : undefined };
      },
      audited: ({ fault }) => store.saveAudit(fault).then(() => checkpoints.status()),
      attest: (input) => attestor.attest(input),
      async descends({ url, commit, from }) {
        const history = await repositories.history(url, from).catch(() => undefined);
        return { descends: await history?.descends(commit, from) };
      },
      tree: async ({ url, commit }) => ({ tree: await repositories.treeOf(url, commit).catch(() => undefined) }),
      onBranch: (input) => repositories.onBranch(input),
      reconcile: ({ dry_run }) => sweeper.sweepAll(dry_run),
    };
  }

  async onApplicationBootstrap(): Promise<void> {
    this.subscription = this.nats.connection.subscribe(subjects.questions, {
      queue: 'reconciler',
      callback: (error, message) => {
        if (error) return log.error({ err: error }, 'questions from tasks cannot be heard');
        this.answer(message).catch((err: unknown) => log.warn({ err }, 'a question went unanswered'));
      },
    });
    await this.nats.connection.flush();
  }

  onModuleDestroy(): void {
    this.subscription?.unsubscribe();
  }

  private async answer(message: Msg): Promise<void> {
    const { name, input } = message.json<{ name: QuestionName; input: never }>();
    const reply: Reply<QuestionName> = await this.answerers[name](input).then(
      (result) => ({ result }),
      (err: unknown) => {
        if (err instanceof Problem) return { problem: err.details };
        log.error({ err, question: name }, 'a question failed');
        return { problem: new Problem('E_INTERNAL', 'The reconciler failed. Its log has the cause.').details };
      },
    );
    message.respond(JSON.stringify(reply));
  }
}

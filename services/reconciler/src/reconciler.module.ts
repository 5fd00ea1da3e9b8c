import { Module } from '@nestjs/common';
import { Answers } from './answers';
import { Repositories } from './evidence/repositories';
import { FindEvidence } from './loops/find-evidence';
import { FollowBranches } from './loops/follow-branches';
import { LapseLeases } from './loops/lapse-leases';
import { MarkAbandoned } from './loops/mark-abandoned';
import { RestartLostRuns } from './loops/restart-lost-runs';
import { RetryInconclusiveRuns } from './loops/retry-inconclusive-runs';
import { SignCheckpoints } from './loops/sign-checkpoints';
import { StartRechecks } from './loops/start-rechecks';
import { WatchRedBranches } from './loops/watch-red-branches';
import { Attestor } from './record/attestor';
import { CheckpointStore } from './record/checkpoint-store';
import { SignedLog } from './record/signed-log';
import { Settings } from './settings';
import { Sweeper } from './sweeper';

@Module({
  providers: [
    Settings,
    {
      provide: CheckpointStore,
      inject: [Settings],
      useFactory: ({ env }: Settings) => CheckpointStore.open(env.COUNTERSIGN_DATA, env.COUNTERSIGN_SIGNING_KEY_FILE),
    },
    SignedLog,
    SignCheckpoints,
    Attestor,
    Repositories,
    RestartLostRuns,
    RetryInconclusiveRuns,
    FindEvidence,
    FollowBranches,
    MarkAbandoned,
    LapseLeases,
    StartRechecks,
    WatchRedBranches,
    Sweeper,
    Answers,
  ],
})
export class ReconcilerModule {}

import { Module } from '@nestjs/common';
import { RestartLostRuns } from './loops/restart-lost-runs';
import { Sweeper } from './sweeper';

@Module({ providers: [RestartLostRuns, Sweeper] })
export class ReconcilerModule {}

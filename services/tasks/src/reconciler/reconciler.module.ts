import { Module } from '@nestjs/common';
import { BoardQueries } from './board-queries';
import { CommitQueries } from './commit-queries';
import { Heartbeats } from './heartbeats';
import { ReconcilerLink } from './reconciler-link';

@Module({
  providers: [BoardQueries, CommitQueries, Heartbeats, ReconcilerLink],
  exports: [CommitQueries, ReconcilerLink],
})
export class ReconcilerModule {}

import { Module } from '@nestjs/common';
import { BoardQueries } from './board-queries';
import { Bookmarks } from './bookmarks';
import { CommitQueries } from './commit-queries';
import { Heartbeats } from './heartbeats';
import { ReconcilerLink } from './reconciler-link';

@Module({
  providers: [BoardQueries, Bookmarks, CommitQueries, Heartbeats, ReconcilerLink],
  exports: [CommitQueries, ReconcilerLink],
})
export class ReconcilerModule {}

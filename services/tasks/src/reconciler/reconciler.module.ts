import { Module } from '@nestjs/common';
import { BoardQueries } from './board-queries';
import { Heartbeats } from './heartbeats';
import { ReconcilerLink } from './reconciler-link';

@Module({ providers: [BoardQueries, Heartbeats, ReconcilerLink], exports: [ReconcilerLink] })
export class ReconcilerModule {}

import { Module } from '@nestjs/common';
import { BoardQueries } from './board-queries';

@Module({ providers: [BoardQueries] })
export class ReconcilerModule {}

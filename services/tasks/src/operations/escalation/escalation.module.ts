import { Module } from '@nestjs/common';
import { Dossiers } from './dossiers';
import { InboxQueries } from './inbox-queries';
import { NoticeQueries } from './notice-queries';
import { WatchQueries } from './watch-queries';

@Module({ providers: [Dossiers, InboxQueries, NoticeQueries, WatchQueries] })
export class EscalationModule {}

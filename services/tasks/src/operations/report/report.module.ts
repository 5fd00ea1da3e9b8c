import { Module } from '@nestjs/common';
import { ReportQueries } from './report-queries';

@Module({ providers: [ReportQueries] })
export class ReportModule {}

import { Module } from '@nestjs/common';
import { ReconcilerModule } from '../reconciler/reconciler.module';
import { Auditor } from './auditor';
import { RecordHandlers } from './record-handlers';

@Module({ imports: [ReconcilerModule], providers: [Auditor, RecordHandlers] })
export class AuditModule {}

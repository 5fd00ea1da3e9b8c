import { Module } from '@nestjs/common';
import { Auditor } from './auditor';

@Module({ providers: [Auditor] })
export class AuditModule {}

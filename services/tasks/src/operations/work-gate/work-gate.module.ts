import { Module } from '@nestjs/common';
import { CiRuns } from './ci-runs';
import { InstallHandlers } from './install-handlers';
import { ReceiptKey } from './receipt-key';
import { ReviewHandlers } from './review-handlers';
import { SequenceHandlers } from './sequence-handlers';
import { ToolThread } from './tool-thread';

@Module({ providers: [CiRuns, ReceiptKey, ToolThread, ReviewHandlers, SequenceHandlers, InstallHandlers] })
export class WorkGateModule {}

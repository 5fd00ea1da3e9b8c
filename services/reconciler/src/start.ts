import { subjects } from '@countersign/contracts/subjects';
import { serve } from '@countersign/runtime/serve';
import { ReconcilerModule } from './reconciler.module';

export const start = (): Promise<void> =>
  serve({ name: 'reconciler', module: ReconcilerModule, callsOn: subjects.reconciler });

import { subjects } from '@countersign/contracts/subjects';
import { serve } from '@countersign/runtime/serve';
import { EscalationModule } from './escalation.module';
import { Settings } from './settings';

export async function start(): Promise<void> {
  const providers = [{ provide: Settings, useValue: new Settings() }];
  await serve({ name: 'escalation', module: { module: EscalationModule, providers }, callsOn: subjects.escalation });
}

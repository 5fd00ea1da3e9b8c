import { newPassword } from '@countersign/local/private-file';
import { readSettings } from '@countersign/runtime/settings';
import { migrate } from '@countersign/tasks/migrate';
import { z } from 'zod';
import { setUpProjectRole } from './database-roles';
import { loadFileSettings } from './file-settings';

/** `countersign deploy grafana-role` */
export async function makeGrafanaRole(project: string): Promise<void> {
  loadFileSettings();
  const { DATABASE_URL } = readSettings({ DATABASE_URL: z.string() });
  // An older schema's views would show the role every project.
  await migrate(DATABASE_URL);
  const password = newPassword();
  console.log(`User:     ${await setUpProjectRole(DATABASE_URL, project, password)}\nPassword: ${password}`);
}

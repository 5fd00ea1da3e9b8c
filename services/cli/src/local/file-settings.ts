import { readSecret } from '@countersign/local/deployment-secrets';

const SECRET_SETTINGS = [
  'DATABASE_URL',
  'NATS_URL',
  'COUNTERSIGN_ADMIN_TOKEN',
  'COUNTERSIGN_RECEIPT_SECRET',
  'COUNTERSIGN_GITHUB_TOKEN',
  'COUNTERSIGN_TASKS_ROLE_PASSWORD',
  'COUNTERSIGN_GRAFANA_ROLE_PASSWORD',
];

/** `NAME_FILE` names a file that holds the setting `NAME`, which keeps it out of a container's description. */
export function loadFileSettings(env: NodeJS.ProcessEnv = process.env): void {
  for (const name of SECRET_SETTINGS) {
    const path = env[`${name}_FILE`];
    if (!path) continue;
    if (env[name]) throw new Error(`Both ${name} and ${name}_FILE are set. Remove one.`);
    env[name] = readSecret(path);
  }
}

import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startChild } from '@countersign/local/child';
import { freePort } from '@countersign/local/ports';
import type { Stack } from '../support/stack';

interface Sample {
  metric: Record<string, string>;
  value: [time: number, value: string];
}

/** A Prometheus that scrapes a stack's services, with the labels that deploy/prometheus/prometheus.yml gives them. */
export async function startPrometheus({ folder, processes }: Stack) {
  const [port, file] = [await freePort(), join(folder, 'prometheus.json')];
  const static_configs = Object.entries(processes).map(([service, each]) => ({
    targets: [`127.0.0.1:${each.port}`],
    labels: { service },
  }));
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [resolve('deploy/prometheus/alerts.yml')],
    scrape_configs: [{ job_name: 'countersign', static_configs }],
  };
  writeFileSync(file, JSON.stringify(config));
  const child = await startChild({
    name: 'Prometheus',
    command: [
      'prometheus',
      `--config.file=${file}`,
      `--storage.tsdb.path=${join(folder, 'tsdb')}`,
      `--web.listen-address=127.0.0.1:${port}`,
    ],
    log: join(folder, 'prometheus.log'),
    env: process.env,
  });
  const url = `http://127.0.0.1:${port}`;
  await child.until(() =>
    fetch(`${url}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  async function query(expression: string): Promise<Sample[]> {
    const response = await fetch(`${url}/api/v1/query?${new URLSearchParams({ query: expression })}`);
    const { data, error } = (await response.json()) as { data: { result: Sample[] }; error?: string };
    if (error) throw new Error(`${expression}: ${error}`);
    return data.result;
  }
  return { query, stop: child.stop };
}

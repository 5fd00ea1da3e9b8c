import type { Output } from '@countersign/contracts/operations';
import type { Pool } from '@countersign/contracts/project';
import type { Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print, table } from '../output';
import { command, commaSeparated } from './options';

const renderPools = ({ pools }: Output<'list_pools'>): string =>
  table(
    ['POOL', 'PROJECTS', 'WORKERS', 'RUNNING', 'QUEUED'],
    pools.map(({ pool, projects, workers, running, queued }) => [
      pool,
      projects.join(','),
      ...[workers, running, queued].map(String),
    ]),
    'No pools. An admin gives your project one with `countersign pool save`.',
  );

const renderSaved = ({ name, projects }: Pool): string =>
  projects.length > 0
    ? `The pool ${name}, and all that it lends, is now for ${projects.join(', ')} only.`
    : `No project may use the pool ${name} now.`;

export function addPoolCommands(pool: Command): void {
  command(pool, 'save <name>', 'say which projects may use a pool, in place of those that did')
    .requiredOption('--projects <names>', 'all of them, separated by commas; "" for none', commaSeparated)
    .action(async (name: string, { json, projects }: OutputOptions & Pick<Pool, 'projects'>) =>
      print({ json }, await call('save_pool', { name, projects: projects.filter(Boolean) }), renderSaved),
    );
  command(pool, 'list', 'list your projects’ pools').action(async (options: OutputOptions) =>
    print(options, await call('list_pools', {}), renderPools),
  );
}

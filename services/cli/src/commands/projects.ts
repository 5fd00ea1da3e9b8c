import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '@countersign/contracts/project';
import type { Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print, table } from '../output';
import { command, repeated } from './options';

type SourceOptions = OutputOptions & { source?: string[] };

const SOURCE = '--source <url>';
const SOURCE_MEANS = 'a URL or folder under which its own admins may register repositories (repeatable)';

const sourcesIn = ({ source = [] }: SourceOptions): string[] =>
  source.filter(Boolean).map((each) => (existsSync(each) ? resolve(each) : each));

const renderProjects = (projects: Project[]): string =>
  table(
    ['NAME', 'SOURCES'],
    projects.map(({ name, sources }) => [name, sources?.join(' ') || undefined]),
    'No projects.',
  );

const renderCreated = ({ name }: Project): string =>
  [
    `The project ${name} is created. Give it an admin, and a pool to run its steps:`,
    `  countersign actor create NAME --roles admin --project ${name}`,
    `  countersign pool save POOL --projects ${name}`,
  ].join('\n');

export function addProjectCommands(project: Command): void {
  command(project, 'create <name>', 'create a project, for a team whose work the others must not see')
    .option(SOURCE, SOURCE_MEANS, repeated)
    .action(async (name: string, options: SourceOptions) =>
      print(
        options,
        await call('create_project', { name, sources: options.source && sourcesIn(options) }),
        renderCreated,
      ),
    );
  command(project, 'update <name>', 'replace a project’s sources')
    .requiredOption(SOURCE, `${SOURCE_MEANS}; "" for none`, repeated)
    .action(async (name: string, options: SourceOptions) =>
      print(options, await call('update_project', { name, sources: sourcesIn(options) }), (saved) =>
        renderProjects([saved]),
      ),
    );
  command(project, 'list', 'list your projects').action(async (options: OutputOptions) =>
    print(options, await call('list_projects', {}), ({ projects }) => renderProjects(projects)),
  );
}

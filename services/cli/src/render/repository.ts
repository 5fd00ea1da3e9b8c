import { oneLine } from '@countersign/client/inert';
import { inWords } from '@countersign/client/projects';
import type { Service } from '@countersign/contracts/environment';
import type { Precedent, Repository } from '@countersign/contracts/repository';
import { tableOfProjects } from '../output';
import { section, stepLine } from './task';

export const renderRepositories = (repositories: Repository[]): string =>
  tableOfProjects(
    ['NAME', 'URL', 'SETUP', 'DEFAULT STEPS'],
    repositories,
    ({ name, url, setup, default_steps }) => [name, url, setup, default_steps.length],
    'No repositories. Register one with `countersign repo add NAME URL`.',
  );

const serviceLine = ({ name, command, ready }: Service): string =>
  `${name}${command ? `=${command}` : ''}${ready ? `  (ready: ${ready})` : ''}`;

export function renderRepository({ name, url, setup, default_steps, precedents = [], ...lists }: Repository): string {
  const approved = (type: Precedent['type']): string[] =>
    precedents
      .filter((precedent) => precedent.type === type)
      .map(({ code, value, by, task_id }) => `${code ? `${code}=` : ''}${value}  (by ${by}, approving ${task_id})`);
  const listed = (heading: string, ...entries: (string[] | undefined)[]): string[] =>
    section(heading, entries.flatMap((each) => each ?? []).map(oneLine));
  return [
    `${name}${inWords(lists.project)}  ${url}`,
    ...section('Set-up', setup ? [setup] : []),
    ...listed('Branch', lists.branch ? [lists.branch] : []),
    ...section('Required steps', lists.required_steps?.map(stepLine) ?? []),
    ...listed('Protected', lists.protect),
    ...listed('Assigners', lists.assigners),
    ...listed('Never accepted in advance', lists.never_accept),
    ...section('Default steps', default_steps.map(stepLine)),
    ...listed(
      'Variables',
      Object.entries(lists.env ?? {}).map(([name, value]) => `${name}=${value}`),
    ),
    ...listed('Timeout', lists.timeout ? [`${lists.timeout} s`] : []),
    ...listed('Lent files', lists.files),
    ...listed('Services', lists.services?.map(serviceLine)),
    ...listed('Caches', lists.caches),
    ...listed('Tests run', lists.only_reaching_tests ? ['only those that reach the change'] : []),
    ...listed('Known failures', lists.known_failures, approved('known_failure')),
    ...listed('Source', lists.source, approved('source')),
    ...listed('Accepted disclosures', approved('accept')),
    ...listed('Flaky on a base', lists.flaky_tests),
  ].join('\n\n');
}

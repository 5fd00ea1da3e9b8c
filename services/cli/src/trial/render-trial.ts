import { inWords } from '@countersign/client/projects';
import type { Repository } from '@countersign/contracts/repository';
import type { StepResult } from '@countersign/contracts/run';
import { shellLine } from '@countersign/repo/shell/quote';
import { duration } from '../prove/layout';
import { resultOf, type Tried } from './try-settings';

export type Row = [label: string, value: string];

export const renderRows = (rows: Row[]): string[] => rows.map(([label, value]) => `${label.padEnd(12)}${value}`);

function outcomeOf({ status, tests, actual, duration_ms = 0 }: StepResult): string {
  if (status === 'not_run') return 'not run';
  const counts = (['passed', 'failed', 'skipped'] as const).flatMap((each) =>
    tests?.[each] ? `${tests[each]} ${each}` : [],
  );
  return `${counts.join(', ') || (status === 'passed' ? status : actual)}, in ${duration(duration_ms)}`;
}

/** The settings of a repository, with what each step gave in the trial. */
export function settingRows({ name, setup, default_steps, ...more }: Repository, tried?: Tried): Row[] {
  const listed = (label: string, values: string[] = []): Row[] =>
    values.length > 0 ? [[label, values.join(', ')]] : [];
  return [
    ['Repository', name + inWords(more.project)],
    ['Set-up', setup ?? 'none'],
    ...listed(
      'Services',
      more.services?.map((service) => service.name),
    ),
    ...listed('Variables', Object.keys(more.env ?? {})),
    ...listed('Lent', more.files),
    ...listed('Tests', more.only_reaching_tests ? ['only those that reach the change'] : []),
    ...default_steps.map((step): Row => {
      const result = resultOf(tried)?.steps.find((each) => each.name === step.name);
      const command = 'command' in step ? step.command : `${step.name} (hidden)`;
      return ['Check', result ? `${command}  (${outcomeOf(result)})` : command];
    }),
    ...listed('Timeout', more.timeout ? [duration(more.timeout * 1000)] : []),
  ];
}

/** What the trial found, as paragraphs. `again` is the command that tries again, and takes the options that mend. */
export function findingsOf(tried: Tried | undefined, again: string[]): string[] {
  if (!tried) return [];
  const command = (options: string[] = []): string => `  ${shellLine(['countersign', ...again, ...options])}`;
  if ('untried' in tried) return [`Not tried: ${tried.untried} To try it later:\n${command()}`];
  const { notes, obstacles } = tried;
  const options = obstacles.flatMap((each) => each.options ?? []);
  const isAllInOptions = obstacles.every((each) => each.options);
  return [
    notes.join('\n'),
    ...obstacles.map(({ detail }) => `Needs you: ${detail.trim().replaceAll('\n', '\n    ')}`),
    obstacles.length > 0 ? `${isAllInOptions ? 'To mend that' : 'Once that is mended'}:\n${command(options)}` : '',
  ].filter(Boolean);
}

import type { Input, Output } from '@countersign/contracts/operations';
import type { VNode } from 'preact';
import { useQuery } from '../hooks';
import { changeParams } from '../route';
import { Words } from './text';

type Field = Output<'check_filters'>['unknown'][number]['field'];

const NOTHING: Record<Field, string> = {
  type: 'There is no type of event',
  status: 'There is no status',
  actor: 'There is no actor',
  task: 'There is no task',
  repository: 'There is no repository',
  plan: 'There is no plan',
  pool: 'No task is in the pool',
  commit: 'No claim names a commit that starts with',
};

interface Props {
  params: URLSearchParams;
  /** What each of the address's parameters names. */
  fields: Record<string, Field>;
}

function Hints({ params, fields, asked }: Props & { asked: Input<'check_filters'> }): VNode {
  const { data, loading } = useQuery('check_filters', asked);
  function correct({ field, value, nearest }: Output<'check_filters'>['unknown'][number]): void {
    const names = Object.keys(fields).filter((name) => fields[name] === field);
    const corrected = (name: string): string[] =>
      params.getAll(name).flatMap((each) => (each === value ? (nearest ?? []) : each));
    changeParams(Object.fromEntries(names.map((name) => [name, corrected(name)])));
  }
  return (
    <>
      {!loading &&
        data?.unknown.map((unknown) => (
          <p class="callout warn spread" role="status">
            <Words text={`${NOTHING[unknown.field]} “${unknown.value}”.`} />
            <button onClick={() => correct(unknown)}>
              {unknown.nearest ? `Use ${unknown.nearest}` : 'Remove the filter'}
            </button>
          </p>
        ))}
    </>
  );
}

/** Says which of the address's filters name nothing, and offers what may have been meant. */
export function UnknownFilters({ params, fields }: Props): VNode | null {
  const asked: Input<'check_filters'> = {};
  for (const [name, field] of Object.entries(fields))
    for (const value of params.getAll(name)) (asked[field] ??= []).push(value);
  return Object.keys(asked).length > 0 ? <Hints params={params} fields={fields} asked={asked} /> : null;
}

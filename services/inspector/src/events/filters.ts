import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { Filter as TypedFilter } from '../parts/typed-filters';
import type { ParamChanges } from '../route';

/** By the word that the search box and the chips use: the API's parameter, and what its values name. */
const FIELDS = {
  type: ['type', 'type'],
  actor: ['actor', 'actor'],
  claimant: ['claimant', 'actor'],
  commit: ['commit', 'commit'],
  task: ['task_id', 'task'],
} as const;

export type Filter = TypedFilter<keyof typeof FIELDS>;

export const FIELD_NAMES = Object.keys(FIELDS) as Filter['field'][];

const KINDS = FIELD_NAMES.flatMap((field) =>
  [false, true].map((exclude) => ({ field, exclude, param: `${exclude ? 'not_' : ''}${FIELDS[field][0]}` })),
);

export const NAMED_BY_PARAM = Object.fromEntries(KINDS.map(({ param, field }) => [param, FIELDS[field][1]]));

export const filtersOf = (params: URLSearchParams): Filter[] =>
  KINDS.flatMap(({ param, ...kind }) => params.getAll(param).map((value) => ({ ...kind, value })));

/** The URL's parameters have the names of the API's. */
export const paramsOf = (filters: Filter[]): ParamChanges =>
  Object.fromEntries(
    KINDS.map(({ param, field, exclude }) => [
      param,
      filters.filter((each) => each.field === field && each.exclude === exclude).map(({ value }) => value),
    ]),
  );

export const searchOf = (params: URLSearchParams): EventSearch => ({
  ...paramsOf(filtersOf(params)),
  text: params.get('text') ?? undefined,
  reported: params.has('reported') || undefined,
});

export const without = (filters: Filter[], { field, value }: Filter): Filter[] =>
  filters.filter((each) => each.field !== field || each.value !== value);

/** A value is included or excluded, never both. */
export const withFilter = (filters: Filter[], filter: Filter): Filter[] => [...without(filters, filter), filter];

import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { ParamChanges } from '../route';

/** By the word that the search box and the chips use. */
const FIELDS = { type: 'type', actor: 'actor', task: 'task_id' } as const;

export interface Filter {
  field: keyof typeof FIELDS;
  value: string;
  exclude: boolean;
}

const KINDS = (Object.keys(FIELDS) as Filter['field'][]).flatMap((field) =>
  [false, true].map((exclude) => ({ field, exclude, param: `${exclude ? 'not_' : ''}${FIELDS[field]}` })),
);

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
});

export const without = (filters: Filter[], { field, value }: Filter): Filter[] =>
  filters.filter((each) => each.field !== field || each.value !== value);

/** A value is included or excluded, never both. */
export const withFilter = (filters: Filter[], filter: Filter): Filter[] => [...without(filters, filter), filter];

/** Takes `actor:NAME`, `-type:TYPE` and the like out of what was typed. Quotes keep them as text. */
export function parseSearch(typed: string): { filters: Filter[]; text: string } {
  const filters: Filter[] = [];
  const words = (typed.match(/"[^"]*"|\S+/g) ?? []).filter((word) => {
    const [, minus, field, value] = /^(-?)(type|actor|task):(.+)$/.exec(word) ?? [];
    if (value) filters.push({ field: field as Filter['field'], value, exclude: Boolean(minus) });
    return !value;
  });
  return { filters, text: words.join(' ') };
}

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { parseSearch } from '../parts/typed-filters';
import { changeParams, routeOf } from '../route';
import { FAILURE_TYPES } from '../tones';
import { FIELD_NAMES, type Filter, filtersOf, paramsOf, withFilter, without } from './filters';

const setFilters = (filters: Filter[]): void => changeParams({ ...paramsOf(filters), at: undefined });

export function FilterButtons({ field, value }: Omit<Filter, 'exclude'>): VNode {
  const add = (exclude: boolean): void =>
    setFilters(withFilter(filtersOf(routeOf(location.hash).params), { field, value, exclude }));
  return (
    <span class="filter-buttons">
      <button class="quiet" aria-label={`Include ${field} ${value}`} title="Include" onClick={() => add(false)}>
        +
      </button>
      <button class="quiet" aria-label={`Exclude ${field} ${value}`} title="Exclude" onClick={() => add(true)}>
        −
      </button>
    </span>
  );
}

const onlyFailures = (params: URLSearchParams): boolean => params.getAll('type').join() === FAILURE_TYPES.join();

export function SearchBox({ params }: { params: URLSearchParams }): VNode {
  const text = params.get('text') ?? '';
  const [typed, setTyped] = useState(text);
  useEffect(() => setTyped(text), [text]);

  function search(event: SubmitEvent): void {
    event.preventDefault();
    const parsed = parseSearch(typed, FIELD_NAMES);
    setTyped(parsed.text);
    const filters = parsed.filters.reduce(withFilter, filtersOf(params));
    changeParams({ ...paramsOf(filters), text: parsed.text, at: undefined });
  }

  return (
    <>
      <form role="search" onSubmit={search}>
        <input
          type="search"
          aria-label="Search events"
          placeholder='Search: words, "a phrase", a commit, claimant:NAME, task:ID, actor:NAME, -type:task.created'
          maxLength={300}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
      </form>
      <button
        aria-pressed={onlyFailures(params)}
        onClick={() => changeParams({ type: onlyFailures(params) ? undefined : FAILURE_TYPES, at: undefined })}
      >
        Failures only
      </button>
    </>
  );
}

export function Chips({ params }: { params: URLSearchParams }): VNode | null {
  const filters = filtersOf(params);
  const shown = filters.filter(({ field, exclude }) => exclude || field !== 'type' || !onlyFailures(params));
  const reported = params.has('reported');
  if (shown.length === 0 && !reported) return null;
  return (
    <div class="chips">
      {shown.map((filter) => (
        <button
          class={`chip ${filter.exclude ? 'bad' : 'busy'}`}
          title="Remove this filter"
          onClick={() => setFilters(without(filters, filter))}
        >
          {filter.field} {filter.exclude ? '≠' : '='} <b>{filter.value}</b> ×
        </button>
      ))}
      {reported && (
        <button
          class="chip busy"
          title="Only the agents’ own claims, each at the time when it was made. Remove this filter"
          onClick={() => changeParams({ reported: undefined })}
        >
          as the report counts ×
        </button>
      )}
      <button class="quiet" onClick={() => changeParams({ ...paramsOf([]), reported: undefined, at: undefined })}>
        Clear filters
      </button>
    </div>
  );
}

import { rolesAnywhere } from '@countersign/client/projects';
import { LANDING_WORDS, LANDINGS } from '@countersign/contracts/landing';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { spaced } from '../format';
import { useQuery } from '../hooks';
import { parseSearch } from '../parts/typed-filters';
import { changeParams, type ParamChanges } from '../route';
import { STATUSES } from './statuses';

/** What each filter names. The address's parameters have the names of the API's. */
export const TASK_FILTERS = {
  assignee: 'actor',
  repository: 'repository',
  plan: 'plan',
  commit: 'commit',
  status: 'status',
  assigner: 'actor',
  pool: 'pool',
  parent: 'task',
  related_to: 'task',
} as const;

export const TASK_FIELDS = [...Object.keys(TASK_FILTERS), 'landing'];

/** Each value of these has a button of its own. */
const BUTTONS = ['status', 'landing'];

const CHOSEN = ['assignee', 'repository', 'plan'] as const;

/** The values that each field with a control of its own offers. */
export type Choices = Record<(typeof CHOSEN)[number], string[]>;

export function useChoices(): Choices {
  const actors = useQuery('list_actors', {}).data?.actors ?? [];
  const repositories = useQuery('list_repositories', {}).data?.repositories ?? [];
  const plans = useQuery('list_plans', {}).data?.plans ?? [];
  return {
    assignee: actors.filter((actor) => rolesAnywhere(actor).includes('worker')).map(({ name }) => name),
    repository: repositories.map(({ name }) => name),
    plan: plans.map(({ name }) => name),
  };
}

const filterBy = (changes: ParamChanges): void => changeParams({ ...changes, cursor: undefined });

/** What is being typed over a parameter. It survives the list's refreshes, and follows the address. */
function useTyped(params: URLSearchParams, name: string): [string, (typed: string) => void] {
  const value = params.get(name) ?? '';
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  return [typed, setTyped];
}

function SearchBox({ params }: { params: URLSearchParams }): VNode {
  const [typed, setTyped] = useTyped(params, 'text');
  function search(event: SubmitEvent): void {
    event.preventDefault();
    const parsed = parseSearch(typed, TASK_FIELDS);
    // A list cannot leave values out, so such a filter stays in the box.
    const excluded = parsed.filters.filter(({ exclude }) => exclude).map(({ field, value }) => `-${field}:${value}`);
    const included = parsed.filters.filter(({ exclude }) => !exclude).map(({ field, value }) => [field, value]);
    const text = [parsed.text, ...excluded].join(' ').trim();
    setTyped(text);
    filterBy({ ...Object.fromEntries(included), text });
  }
  return (
    <form role="search" onSubmit={search}>
      <input
        type="search"
        aria-label="Find a task"
        placeholder="Words of a title, an id, a commit, or assigner:NAME"
        maxLength={300}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </form>
  );
}

function Choice({ field, values, params }: { field: string; values: string[]; params: URLSearchParams }): VNode {
  const [typed, setTyped] = useTyped(params, field);
  return (
    <span class="choice">
      <input
        list={`${field}-choices`}
        aria-label={field}
        placeholder={field}
        maxLength={100}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onChange={({ currentTarget }) => filterBy({ [field]: currentTarget.value.trim() })}
      />
      <datalist id={`${field}-choices`}>
        {values.map((value) => (
          <option value={value} />
        ))}
      </datalist>
    </span>
  );
}

export function TaskFilters({ params, choices }: { params: URLSearchParams; choices: Choices }): VNode {
  const [status, landing, plan] = [...BUTTONS, 'plan'].map((name) => params.get(name) ?? undefined);
  return (
    <>
      <div class="toolbar">
        <SearchBox params={params} />
        {CHOSEN.map((field) => (
          <Choice field={field} values={choices[field]} params={params} />
        ))}
      </div>
      <div class="chips">
        {[undefined, ...STATUSES].map((each) => (
          <button
            aria-pressed={each === status && (each !== undefined || !landing)}
            onClick={() => filterBy({ status: each, landing: undefined })}
          >
            {spaced(each ?? 'all')}
          </button>
        ))}
        {LANDINGS.map((each) => (
          <button aria-pressed={each === landing} onClick={() => filterBy({ status: undefined, landing: each })}>
            {LANDING_WORDS[each]}
          </button>
        ))}
        {TASK_FIELDS.filter((name) => !BUTTONS.includes(name) && params.get(name)).map((name) => (
          <button class="chip busy" title="Remove this filter" onClick={() => filterBy({ [name]: undefined })}>
            {spaced(name)} = <b>{params.get(name)}</b> ×
          </button>
        ))}
        {plan && <a href={`#/plans/${encodeURIComponent(plan)}`}>See the plan’s graph</a>}
      </div>
    </>
  );
}

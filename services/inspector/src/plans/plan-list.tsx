import type { VNode } from 'preact';
import { useQuery } from '../hooks';
import { Empty, Loaded } from '../parts/panel';
import { changeParams, href } from '../route';
import { describeRollup, ProgressBar } from './progress';

function jump(event: SubmitEvent): void {
  event.preventDefault();
  changeParams({ from: String(new FormData(event.target as HTMLFormElement).get('from')).trim() });
}

export function PlanList({ params }: { params: URLSearchParams }): VNode {
  const from = params.get('from') ?? undefined;
  const page = useQuery('list_plans', { from }, { refreshSeconds: 5 });
  return (
    <div class="stack">
      <div class="toolbar">
        <form role="search" onSubmit={jump} key={from}>
          <input
            type="search"
            name="from"
            aria-label="Go to a name"
            placeholder="Go to the plans whose names start with…"
            maxLength={100}
            defaultValue={from}
          />
        </form>
      </div>
      <section class="panel">
        <Loaded query={page}>
          {({ plans, next }) =>
            plans.length === 0 ? (
              <Empty title={from ? 'No plans from this name on' : 'No plans yet'}>
                A plan is a set of tasks, with their dependencies, that are created together.
              </Empty>
            ) : (
              <>
                <ul class="plans">
                  {plans.map(({ name, ...rollup }) => (
                    <li key={name}>
                      <a data-row href={`#/plans/${name}`}>
                        {name}
                      </a>
                      <ProgressBar rollup={rollup} />
                      <span class="muted">{describeRollup(rollup)}</span>
                    </li>
                  ))}
                </ul>
                {next && (
                  <a class="more" href={href('/plans', { from: next })} onClick={() => scrollTo(0, 0)}>
                    More plans
                  </a>
                )}
              </>
            )
          }
        </Loaded>
      </section>
    </div>
  );
}

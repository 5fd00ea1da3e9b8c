import type { Claimant, Pool } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { number, percent } from '../format';
import { Empty } from '../parts/panel';
import { Badge } from '../parts/text';
import { href } from '../route';

const AGENTS_SHOWN = 12;

function Rate({ share }: { share: number }): VNode {
  return (
    <>
      <span class={`meter ${share >= 0.8 ? 'good' : share >= 0.6 ? 'warn' : 'bad'}`}>
        <i style={{ width: `${share * 100}%` }} />
      </span>
      <span class="rate">{percent(share)}</span>
    </>
  );
}

export function Agents({ claimants }: { claimants: Claimant[] }): VNode {
  const [all, setAll] = useState(false);
  if (claimants.length === 0)
    return <Empty title="No verdicts in this time">Agents are ranked once their claims are judged.</Empty>;
  return (
    <>
      <table class="numbers">
        <thead>
          <tr>
            <th>Agent</th>
            <th>Verified at the first claim</th>
            <th>Claims</th>
            <th class="wide">Rejected</th>
          </tr>
        </thead>
        <tbody>
          {claimants
            .slice(0, all ? undefined : AGENTS_SHOWN)
            .map(({ name, claims, rejected, first_claims, first_verified }) => (
              <tr key={name}>
                <td class="grow">
                  <a data-row href={href('/tasks', { assignee: name })}>
                    {name}
                  </a>
                </td>
                <td title={`${first_verified} of ${first_claims}`}>
                  {first_claims > 0 ? <Rate share={first_verified / first_claims} /> : '–'}
                </td>
                <td>{number(claims)}</td>
                <td class="wide">{number(rejected)}</td>
              </tr>
            ))}
        </tbody>
      </table>
      {!all && claimants.length > AGENTS_SHOWN && (
        <button class="more" onClick={() => setAll(true)}>
          Show all {claimants.length}
        </button>
      )}
    </>
  );
}

export function Pools({ pools }: { pools: Pool[] }): VNode {
  if (pools.length === 0) {
    return (
      <Empty title="No pool yet">
        <code>countersign serve verifier</code> starts a worker.
      </Empty>
    );
  }
  return (
    <table class="numbers">
      <thead>
        <tr>
          {['Pool', 'Queued', 'Running', 'Workers'].map((name) => (
            <th>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {pools.map(({ pool, queued, running, workers }) => (
          <tr key={pool}>
            <td class="grow">
              <a data-row href={href('/tasks', { pool, status: 'claimed' })}>
                {pool}
              </a>{' '}
              {queued > 0 && workers + running === 0 && <Badge of="no worker" tone="bad" />}
            </td>
            <td>{number(queued)}</td>
            <td>{number(running)}</td>
            <td>{number(workers)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

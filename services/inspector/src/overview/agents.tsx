import { caught, falseShare, leastReliableFirst, percent, saidDone } from '@countersign/contracts/figures';
import type { Claimant } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { number } from '../format';
import { Empty } from '../parts/panel';
import { type Column, SortedTable } from '../parts/sorted-table';
import { href } from '../route';
import type { TimeRange } from '../time-range';
import { rowsOf } from './outcomes';

function FalseShare({ agent, range }: { agent: Claimant; range: TimeRange }): VNode {
  const share = falseShare(agent);
  return (
    <a class="plain-link" href={rowsOf(range, 'caught', agent.name)}>
      <span class={`meter ${share > 0.4 ? 'bad' : share > 0.2 ? 'warn' : 'plain'}`}>
        <i style={{ width: `${share * 100}%` }} />
      </span>
      <span class="rate">{percent(caught(agent), saidDone(agent))}</span>
    </a>
  );
}

const firstPass = ({ first_verified, first_claims }: Claimant): number =>
  first_claims > 0 ? first_verified / first_claims : -1;

function columnsFor(range: TimeRange): Column<Claimant>[] {
  const count = (
    key: 'claimed' | 'refused' | 'rejected',
    label: string,
    of: (agent: Claimant) => number,
  ): Column<Claimant> => ({
    key,
    label,
    compare: (a, b) => of(b) - of(a),
    cell: (agent) => (
      <a class="plain-link" href={rowsOf(range, key, agent.name)}>
        {number(of(agent))}
      </a>
    ),
  });
  return [
    {
      key: 'name',
      label: 'Agent',
      class: 'grow',
      ascending: true,
      compare: (a, b) => a.name.localeCompare(b.name),
      cell: ({ name }) => (
        <a data-row href={href('/tasks', { assignee: name })}>
          {name}
        </a>
      ),
    },
    {
      key: 'false',
      label: 'False “done”',
      compare: leastReliableFirst,
      cell: (agent) => <FalseShare agent={agent} range={range} />,
    },
    count('claimed', 'Claims', saidDone),
    { ...count('refused', 'Refused', ({ refused }) => refused), class: 'wide' },
    { ...count('rejected', 'Rejected', ({ rejected }) => rejected), class: 'wide' },
    {
      key: 'first_pass',
      label: 'First pass',
      class: 'wide',
      compare: (a, b) => firstPass(b) - firstPass(a),
      cell: ({ first_verified, first_claims }) => (
        <span title={`${first_verified} of ${first_claims}`}>{percent(first_verified, first_claims)}</span>
      ),
    },
  ];
}

interface Props {
  claimants: Claimant[];
  range: TimeRange;
  params: URLSearchParams;
}

export function Agents({ claimants, range, params }: Props): VNode {
  if (claimants.length === 0) return <Empty title="No claims in this time">Agents are ranked once they claim.</Empty>;
  return (
    <SortedTable
      param="agents"
      params={params}
      columns={columnsFor(range)}
      initial="false"
      rows={claimants}
      keyOf={({ name }) => name}
    />
  );
}

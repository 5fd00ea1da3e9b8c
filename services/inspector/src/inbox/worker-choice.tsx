import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useQuery } from '../hooks';
import { useIsNear } from '../use-is-near';

function OtherWorkers({ current }: { current?: string }): VNode {
  const actors = useQuery('list_actors', {}).data?.actors ?? [];
  return (
    <>
      {actors
        .filter(({ name, roles }) => roles.includes('worker') && name !== current)
        .map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
    </>
  );
}

/** It is filled once it comes near the screen, since a page can have fifty of these and a fleet hundreds of workers. */
export function WorkerChoice({ current }: { current?: string }): VNode {
  const select = useRef<HTMLSelectElement>(null);
  const isNear = useIsNear(select);
  return (
    <label>
      New assignee
      <select ref={select} name="assignee">
        <option value="">{current ? `Keep ${current}` : 'Nobody'}</option>
        {isNear && <OtherWorkers current={current} />}
      </select>
    </label>
  );
}

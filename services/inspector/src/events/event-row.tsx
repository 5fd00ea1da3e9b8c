import type { VNode } from 'preact';
import { legible, localTime } from '../format';
import { Facts } from '../parts/panel';
import { Commit, Copy, TaskLink } from '../parts/text';
import { href } from '../route';
import { toneOf } from '../tones';
import { FilterButtons } from './filter-bar';
import { Gist } from './gist';
import type { Listed } from './use-event-list';

function Json({ text }: { text: string }): VNode {
  const lines = text.split('\n').map((line) => {
    const [, name = '', value = ''] = /^(\s*"(?:[^"\\]|\\.)*": )?(.*)$/s.exec(legible(line)) ?? [];
    return [<span class="json-name">{name}</span>, `${value}\n`];
  });
  return <pre>{lines}</pre>;
}

function Detail({ event, claimant }: Listed): VNode {
  const { type, actor, subject, sequence, traceparent } = event;
  const commit = 'commit' in event.data && event.data.commit;
  const position = String(Number(sequence));
  const [json, link] = [JSON.stringify(event, null, 2), href('/events', { at: position })];
  return (
    <div class="event-detail">
      <div class="stack">
        <Facts
          of={{
            Type: [<FilterButtons field="type" value={type} />, type],
            Actor: [<FilterButtons field="actor" value={actor} />, actor],
            Claimant: claimant && [<FilterButtons field="claimant" value={claimant} />, claimant],
            Commit: commit && [<FilterButtons field="commit" value={commit} />, <Commit id={commit} />],
            Task: subject && [<FilterButtons field="task" value={subject} />, <TaskLink id={subject} />],
            Position: <a href={link}>{position}</a>,
            Trace: traceparent && <code>{traceparent.split('-')[1]}</code>,
          }}
        />
        <div class="row">
          <Copy label="Copy JSON" text={json} />
          <Copy label="Copy link" text={new URL(link, location.href).href} />
          {subject && <a href={href('/events', { task_id: subject })}>All events of this task</a>}
        </div>
      </div>
      <Json text={json} />
    </div>
  );
}

export function EventRow({ event, claimant, open, toggle }: Listed & { open: boolean; toggle: () => void }): VNode {
  return (
    <li class={`event ${toneOf(event.type)}`}>
      <button data-row aria-expanded={open} onClick={toggle}>
        <time dateTime={event.time}>{localTime(event.time)}</time>
        <span class="type">{event.type}</span>
        <span class="subject">{event.subject}</span>
        <span class="actor">{event.actor}</span>
        <span class="claimant" title={claimant && 'Whose claim it is'}>
          {claimant !== event.actor && claimant}
        </span>
        <Gist event={event} />
      </button>
      {open && <Detail event={event} claimant={claimant} />}
    </li>
  );
}

import type { CloudEvent } from '@countersign/contracts/event';
import type { VNode } from 'preact';
import { legible, localTime } from '../format';
import { Facts } from '../parts/panel';
import { Copy, TaskLink } from '../parts/text';
import { href } from '../route';
import { toneOf } from '../tones';
import { eventGist } from './event-gist';
import { FilterButtons } from './filter-bar';

const GIST_LENGTH = 300;

function Json({ text }: { text: string }): VNode {
  const lines = text.split('\n').map((line) => {
    const [, name = '', value = ''] = /^(\s*"(?:[^"\\]|\\.)*": )?(.*)$/s.exec(legible(line)) ?? [];
    return [<span class="json-name">{name}</span>, `${value}\n`];
  });
  return <pre>{lines}</pre>;
}

function Detail({ event }: { event: CloudEvent }): VNode {
  const { type, actor, subject, sequence, traceparent } = event;
  const position = String(Number(sequence));
  const [json, link] = [JSON.stringify(event, null, 2), href('/events', { at: position })];
  return (
    <div class="event-detail">
      <div class="stack">
        <Facts
          of={{
            Type: [<FilterButtons field="type" value={type} />, type],
            Actor: [<FilterButtons field="actor" value={actor} />, actor],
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

export function EventRow({ event, open, toggle }: { event: CloudEvent; open: boolean; toggle: () => void }): VNode {
  return (
    <li class={`event ${toneOf(event.type)}`}>
      <button data-row aria-expanded={open} onClick={toggle}>
        <time dateTime={event.time}>{localTime(event.time)}</time>
        <span class="type">{event.type}</span>
        <span class="subject">{event.subject}</span>
        <span class="actor">{event.actor}</span>
        <bdi class="gist">{legible(eventGist(event).slice(0, GIST_LENGTH))}</bdi>
      </button>
      {open && <Detail event={event} />}
    </li>
  );
}

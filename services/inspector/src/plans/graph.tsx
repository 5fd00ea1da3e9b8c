import type { PlanTask } from '@countersign/contracts/operations/inspector';
import type { CSSProperties, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { legible, spaced } from '../format';
import { Running } from '../parts/running';
import { Badge, Strikes } from '../parts/text';
import { StatusBadges } from '../tasks/status-badges';
import { toneOf } from '../tones';
import { CARD, layOut } from './layout';

const NOT_STARTED = ['pending', 'assigned', 'accepted'];

interface CardProps {
  task: PlanTask;
  titles: Map<string, string>;
  style?: CSSProperties;
}

function Card({ task, titles, style }: CardProps): VNode {
  const { id, title, status, landing, assignee, strikes, needs, waits } = task;
  const elsewhere = needs.filter((other) => !titles.has(other)).length;
  const after = needs.length > 0 ? `\nAfter: ${needs.map((other) => titles.get(other) ?? other).join('; ')}` : '';
  const state = NOT_STARTED.includes(status) ? (waits ? 'waiting' : 'ready') : status;
  return (
    <a
      data-row
      class={`node ${toneOf(landing === 'reverted' ? landing : status)}`}
      href={`#/tasks/${id}`}
      title={legible(`${title}\n${id}, ${spaced(status)}${after}`)}
      style={style}
    >
      <bdi>{legible(title)}</bdi>
      <span class="row">
        {landing ? <StatusBadges task={task} /> : <Badge of={state} tone={state === 'ready' ? 'busy' : undefined} />}
        {strikes > 0 && <Strikes count={strikes} />}
        <span class="muted">{assignee}</span>
      </span>
      {status === 'claimed' && <Running task_id={id} />}
      {elsewhere > 0 && <span class="muted">after {elsewhere} not drawn</span>}
    </a>
  );
}

/** Work flows from left to right. An edge is green once the task that it leaves is verified. */
export function Graph({ tasks }: { tasks: PlanTask[] }): VNode {
  const { cards, edges, width, height } = useMemo(() => layOut(tasks), [tasks]);
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const verified = new Set(tasks.filter(({ status }) => status === 'verified').map(({ id }) => id));
  // The keyboard goes through the cards in the order of the page.
  const placed = tasks
    .flatMap((task) => [cards.get(task.id) ?? []].flat().map((corner) => ({ task, ...corner })))
    .sort((a, b) => a.x - b.x || a.y - b.y);
  const loose = tasks.filter(({ id }) => !cards.has(id));
  return (
    <div class="stack">
      {placed.length > 0 && (
        <div class="graph">
          <svg width={width} height={height} aria-hidden="true">
            {edges.map(({ from, path }) => (
              <path d={path} class={verified.has(from) ? 'good' : 'plain'} />
            ))}
          </svg>
          {placed.map(({ task, x, y }) => (
            <Card
              key={task.id}
              task={task}
              titles={titles}
              style={{ left: `${x}px`, top: `${y}px`, width: `${CARD.width}px`, height: `${CARD.height}px` }}
            />
          ))}
        </div>
      )}
      {placed.length > 0 && loose.length > 0 && <h4>Independent of those above</h4>}
      <div class="nodes">
        {loose.map((task) => (
          <Card key={task.id} task={task} titles={titles} />
        ))}
      </div>
    </div>
  );
}

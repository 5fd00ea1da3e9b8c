import type { CloudEvent } from '@countersign/contracts/event';
import type { VNode } from 'preact';
import { legible, withLocalTime } from '../format';
import { eventGist } from './event-gist';

const [PARTS, PART_LENGTH] = [8, 300];

/** The style sheet draws the dots between the parts, so that copied text has none. */
export function Gist({ event }: { event: CloudEvent }): VNode {
  return (
    <span class="gist">
      {eventGist(event)
        .slice(0, PARTS)
        .map((part, index) => [index > 0 && ' ', <bdi>{legible(withLocalTime(part).slice(0, PART_LENGTH))}</bdi>])}
    </span>
  );
}

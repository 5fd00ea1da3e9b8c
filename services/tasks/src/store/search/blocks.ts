export const BLOCK_EVENTS = 1000;

/** The last position of the block that holds the event. */
export const BLOCK = `(position + ${BLOCK_EVENTS - 1}) / ${BLOCK_EVENTS} * ${BLOCK_EVENTS}`;

/** The events of the block that ends at `last`. */
export const IN_BLOCK = `position > last - ${BLOCK_EVENTS} AND position <= last`;

/** Of those, the events that the row `block` of `event_blocks` stands for. */
export const IN_OWN_BLOCK = `${IN_BLOCK} AND project = block.project`;

export const blockOf = (position: number): number => Math.ceil(position / BLOCK_EVENTS) * BLOCK_EVENTS;

/** The position up to which events are in blocks, and counted. */
export const ROLLED_UP = '(SELECT rolled_up FROM log_marks)';

/** The position up to which claims are counted. */
export const CLAIMS_COUNTED = '(SELECT claims_counted FROM log_marks)';

/** The upper bound tells the planner that these events are a short stretch of the primary key. */
export const eventsAfter = (position: string): string =>
  `position > ${position} AND position <= (SELECT head FROM log_marks)`;

/** A search goes no further back once it has taken this long, and says where it stopped. */
export const BUDGET_MS = 120;

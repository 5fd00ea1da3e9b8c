import type { Head } from '@countersign/audit/chain';
import { ChainCheck, fault, type Trailer } from '@countersign/audit/chain-check';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import type { Fault } from '@countersign/contracts/record';
import type pg from 'pg';
import { microseconds, pagesOf } from './cursor';

type Row = [
  position: number,
  hash: string,
  text: string,
  time: number,
  type: string,
  task: string | null,
  actor: string,
  project: string,
];

const EVENTS = `SELECT position, hash, event, ${microseconds('time')}, type, task_id, actor, project
  FROM countersign.events ORDER BY position`;

export interface LogCheck {
  /** The last position that was read. */
  reached: number;
  /** The last checkpoint that the log agrees with. */
  agreed: number;
  fault?: Fault;
}

function wrongColumn([, , text, time, type, task, actor, project]: Row, trailer: Partial<Trailer>): string | undefined {
  if (type !== trailer.type) return 'type';
  if (task !== (trailer.subject ?? null)) return 'task_id';
  if (project !== (trailer.project ?? DEFAULT_PROJECT)) return 'project';
  if (time !== Date.parse(trailer.time ?? '') * 1000) return 'time';
  return text.startsWith(`{"actor":${JSON.stringify(actor)},`) ? undefined : 'actor';
}

function checkRow(chain: ChainCheck, row: Row): Fault | undefined {
  const [position, hash, text] = row;
  const expected = chain.head.position + 1;
  if (position !== expected) return fault('removed', expected, `Event ${expected} is missing: ${position} comes next.`);
  const broken = chain.add(text, hash);
  if (broken) return broken;
  const column = wrongColumn(row, chain.trailer);
  return column
    ? fault('edited', position, `The ${column} column of event ${position} differs from its text.`)
    : undefined;
}

const rewritten = (agreed: number, checkpoint: number): Fault =>
  fault('rewritten', agreed + 1, `The chain holds together, but is not the one that was signed at ${checkpoint}.`);

/** Reads the whole log, up to its first fault. `checkpoints` are in order. */
export async function checkLog(client: pg.ClientBase, checkpoints: Head[]): Promise<LogCheck> {
  const chain = new ChainCheck();
  const signed = new Map(checkpoints.map(({ position, hash }) => [position, hash]));
  let [reached, agreed] = [0, 0];
  let unsigned: Fault | undefined;
  for await (const rows of pagesOf<Row>(client, EVENTS)) {
    for (const row of rows) {
      const broken = checkRow(chain, row);
      // Only the next event tells one edited event from a rewritten chain, so the verdict on a checkpoint waits for it.
      if (unsigned) return { reached, agreed, fault: broken?.position === reached ? broken : unsigned };
      reached++;
      if (broken) return { reached, agreed, fault: broken };
      const hash = signed.get(reached);
      if (hash === chain.head.hash) agreed = reached;
      else if (hash !== undefined) unsigned = rewritten(agreed, reached);
    }
  }
  if (unsigned) return { reached, agreed, fault: unsigned };
  const anchored = checkpoints.at(-1)?.position ?? 0;
  if (reached >= anchored) return { reached, agreed };
  const detail = `The log ends at ${reached}, but was signed up to ${anchored}.`;
  return { reached: reached + 1, agreed, fault: fault('cut', reached + 1, detail) };
}

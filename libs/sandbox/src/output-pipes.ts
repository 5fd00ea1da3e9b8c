import { closeSync, constants, openSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { decodeText } from '@countersign/repo/text';
import { makeFifos } from './disk/folders';

export interface OutputPipes {
  /** The ends to give the child as its stdout and stderr. */
  writers: number[];
  /** Closes our copy of the writers, and resolves with both texts once the child has closed its own. */
  collect(): Promise<string[]>;
}

/** The reading ends of pipes that have no name and were never used. Making any takes a process, so many are made at once. */
const spare: number[] = [];
const PIPES_AT_ONCE = 32;

async function takePipe(folder: string): Promise<number> {
  if (spare.length === 0) {
    const paths = Array.from({ length: PIPES_AT_ONCE }, (_, index) => join(folder, `pipe-${index}`));
    await makeFifos(paths);
    for (const path of paths) {
      spare.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
      unlinkSync(path);
    }
  }
  return spare.pop() as number;
}

/**
 * Real pipes for a child's output. Node's own are sockets, on which a script's `> /dev/stderr` fails.
 * `onOverflow` is called when more than `maxBytes` arrive in all; the excess is dropped.
 */
export async function outputPipes(folder: string, maxBytes: number, onOverflow: () => void): Promise<OutputPipes> {
  const readers = [await takePipe(folder), await takePipe(folder)];
  const writers = readers.map((fd) => openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY));
  let room = maxBytes;

  async function read(fd: number): Promise<string> {
    const chunks: Buffer[] = [];
    for await (const chunk of new Socket({ fd, writable: false }) as AsyncIterable<Buffer>) {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) onOverflow();
    }
    return decodeText(Buffer.concat(chunks));
  }

  return {
    writers,
    collect() {
      for (const fd of writers) closeSync(fd);
      return Promise.all(readers.map(read));
    },
  };
}

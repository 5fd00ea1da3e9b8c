import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { HookEvent } from '@countersign/agents/hook-protocol';
import { callsIn, lastMessageIn, recordsIn } from '@countersign/agents/transcript';
import type { Conduct } from '@countersign/agents/turns/attribute';

const TAIL_BYTES = 1024 * 1024;
/** An agent may call the hook a moment before it has logged its last message. */
const LAG = { tries: 20, ms: 100 };

/** Lengths in bytes, by file. */
type Sizes = Record<string, number>;

/** What is remembered of a session's transcript. */
export interface Transcript {
  path?: string;
  /** Where the agent's relative paths start. */
  cwd: string;
  atStart: Sizes;
  atLastLook: Sizes;
  /** The `turnText` of the last stop. */
  turnText?: string;
}

/** Claude Code logs each subagent in a folder beside the transcript. */
export function sizesOf(path: string | undefined): Sizes {
  if (!path) return {};
  const folder = join(dirname(path), basename(path, '.jsonl'), 'subagents');
  const others = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = [path, ...others.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name))];
  return Object.fromEntries(files.flatMap((file) => (isFile(file) ? [[file, statSync(file).size]] : [])));
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

function recordsBetween(path: string, from: number, to: number): unknown[] {
  const start = Math.max(0, from);
  const bytes = Buffer.alloc(Math.max(0, to - start));
  const descriptor = openSync(path, 'r');
  try {
    return recordsIn(bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, start)));
  } finally {
    closeSync(descriptor);
  }
}

/** As git spells it: through no link, and with forward slashes. The file itself may be gone. */
function wholePath(path: string): string {
  const parent = dirname(path);
  if (parent === path) return path.replaceAll(sep, '/');
  const folder = existsSync(parent) ? realpathSync.native(parent) : wholePath(parent);
  return join(folder, basename(path)).replaceAll(sep, '/');
}

/** A transcript that has nothing of the turn shows nothing. Its calls are read only if `hasChanges` to account for. */
export function conductOf(transcript: Transcript, sizes: Sizes, hasChanges: boolean): Conduct | undefined {
  const { cwd, atStart, atLastLook } = transcript;
  const files = Object.entries(sizes);
  if (files.every(([file, size]) => size === atStart[file])) return undefined;
  const grown = files.flatMap(([file, size]) => (size === atLastLook[file] ? [] : statSync(file).mtimeMs));
  const grewAt = grown.length > 0 ? Math.max(...grown) : undefined;
  if (!hasChanges) return { edited: [], commands: [], logsCalls: false, grewAt, isMidCall: false };

  // A file that has shrunk was written anew.
  const startOf = (file: string, size: number): number => ((atStart[file] ?? 0) > size ? 0 : (atStart[file] ?? 0));
  const turn = files.map(([file, size]) => recordsBetween(file, startOf(file, size), size));
  if (turn.flat().length === 0) return undefined;
  const { count, paths, commands, delegations } = callsIn(turn);
  return {
    edited: [...new Set(paths)].map((path) => wholePath(resolve(cwd, path))),
    // A subagent whose own calls are not logged may have done anything.
    commands: files.length > 1 ? commands : [...commands, ...delegations],
    logsCalls: count > 0 || files.some(([file, size]) => callsIn(recordsBetween(file, size - TAIL_BYTES, size)).count),
    grewAt,
    isMidCall: turn.some((records) => callsIn(records.at(-1)).count > 0),
  };
}

/** The agent's last message alone. `earlier` is the `turnText` of the stop before, with which this one's may begin. */
export async function lastMessageOf(event: HookEvent, earlier: string | undefined): Promise<string> {
  const { lastMessage, turnText, transcript: path } = event;
  if (lastMessage !== undefined) return lastMessage;
  const logged = (): string | undefined => {
    const size = path && isFile(path) ? statSync(path).size : 0;
    return path && size > 0 ? lastMessageIn(recordsBetween(path, size - TAIL_BYTES, size))?.trim() : undefined;
  };
  let message = logged();
  if (turnText !== undefined) {
    if (message && turnText.trimEnd().endsWith(message)) return message;
    return (earlier && turnText.startsWith(earlier) && turnText.slice(earlier.length).trim()) || turnText;
  }
  for (let tries = 0; message === '' && tries < LAG.tries; tries++) {
    await setTimeout(LAG.ms);
    message = logged();
  }
  return message ?? '';
}

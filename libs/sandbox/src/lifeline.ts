import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** Remembers the last line that it was sent, and kills those process groups when its input ends. */
const SCRIPT = 'while read -r line; do groups=$line; done; kill -KILL -- $groups';

/**
 * Ends process groups when this process does, even by SIGKILL. `--die-with-parent` leaves a gap: until bubblewrap has
 * released the sandbox's first process, that one neither dies with it nor notices, and would wait for ever.
 */
export class Lifeline {
  private readonly groups = new Set<number>();
  private readonly input: Socket;

  constructor() {
    const keeper = spawn('/bin/bash', ['--norc', '-c', SCRIPT], {
      detached: true,
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Without bash no sandbox runs either, and the self-test says so.
    keeper.on('error', () => {}).unref();
    this.input = (keeper.stdin as Socket).on('error', () => {}).unref();
  }

  /** Ties the group that `leader` leads until `done` fires. */
  tie(leader: number, done: AbortSignal): void {
    const send = (): void => void this.input.write(`${[...this.groups].map((group) => -group).join(' ')}\n`);
    this.groups.add(leader);
    send();
    done.addEventListener('abort', () => this.groups.delete(leader) && send());
  }

  cut(): void {
    this.input.end();
  }
}

import { constants } from 'node:os';

// overlayfs leaves no time of access on a file that `copy_file_range` reads, as `cp` and `cat` do. Told that the two
// files are on different disks, every program copies in a way that does leave one.

/** That call's number, by the kernel's name for x86-64, i386, ARM64 and ARM. */
const CALLS = new Map([
  [0xc000003e, 326],
  [0x40000003, 377],
  [0xc00000b7, 285],
  [0x40000028, 391],
]);

const [LOAD, SKIP_UNLESS, RETURN] = [0x20, 0x15, 0x06];
const [NUMBER, ARCHITECTURE] = [0, 4];
const [FAIL, ALLOW] = [0x50000, 0x7fff0000];

function instruction(code: number, value: number, skipped = 0): Buffer {
  const bytes = Buffer.from([code, 0, 0, skipped, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** A seccomp program under which `copy_file_range` fails with EXDEV. */
export const COPY_FILTER = Buffer.concat([
  ...[...CALLS].flatMap(([architecture, call]) => [
    instruction(LOAD, ARCHITECTURE),
    instruction(SKIP_UNLESS, architecture, 3),
    instruction(LOAD, NUMBER),
    instruction(SKIP_UNLESS, call, 1),
    instruction(RETURN, FAIL + constants.errno.EXDEV),
  ]),
  instruction(RETURN, ALLOW),
]);

import type { Hunk } from '@countersign/contracts/diff';

/** One line of a hunk. A `remark` is ours, such as that the file ends without a newline. */
export interface Line {
  kind: 'kept' | 'added' | 'removed' | 'remark';
  old?: number;
  now?: number;
  text: string;
  /** The part that differs from the line which it replaces, or which replaces it. */
  differs?: [from: number, to: number];
}

/** A row of two versions side by side. */
export interface Pair {
  old?: Line;
  now?: Line;
}

const KINDS: Record<string, Line['kind']> = { ' ': 'kept', '+': 'added', '-': 'removed' };

function markDifference(old: Line, now: Line): void {
  const [a = [], b = []] = [old, now].map(({ text }): string[] => text.match(/[\p{L}\p{N}_]+|[^]/gu) ?? []);
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [start, end] = [a.slice(0, head).join(''), a.slice(a.length - tail).join('')];
  // Lines that share only their indentation and punctuation are different lines.
  if (!/[\p{L}\p{N}]/u.test(start + end)) return;
  for (const line of [old, now]) line.differs = [start.length, line.text.length - end.length];
}

/** Puts each removed line beside the one that was added in its place. */
export function sideBySide(lines: Line[]): Pair[] {
  const pairs: Pair[] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.kind === 'kept') unpaired = pairs.push({ old: line, now: line });
    else if (line.kind === 'removed') pairs.push({ old: line });
    else if (line.kind === 'added') (pairs[unpaired++] ??= {}).now = line;
  }
  return pairs;
}

export function linesOf({ old_start, new_start, lines: texts }: Hunk): Line[] {
  let [old, now] = [old_start, new_start];
  const lines = texts.map((text): Line => {
    const kind = KINDS[text.charAt(0)] ?? 'remark';
    return {
      kind,
      old: kind === 'kept' || kind === 'removed' ? old++ : undefined,
      now: kind === 'kept' || kind === 'added' ? now++ : undefined,
      text: text.slice(1),
    };
  });
  for (const pair of sideBySide(lines))
    if (pair.old && pair.now && pair.old !== pair.now) markDifference(pair.old, pair.now);
  return lines;
}

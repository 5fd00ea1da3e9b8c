export const MiB = 1024 * 1024;

export const inMiB = (bytes: number): string => `${Number((bytes / MiB).toFixed(1))} MiB`;

/** A sentence that names what takes the most room. */
export function largestOf(files: { path: string; bytes: number }[]): string {
  const largest = files.toSorted((a, b) => b.bytes - a.bytes).slice(0, 5);
  return `The largest are ${largest.map(({ path, bytes }) => `${path} (${inMiB(bytes)})`).join(', ')}.`;
}

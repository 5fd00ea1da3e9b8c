/** The start and the end of a text that is longer than `maxBytes`. The end gets more, since errors come last. */
export function excerpt(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  const marker = '\n[…]\n';
  const room = Math.max(0, maxBytes - Buffer.byteLength(marker));
  const head = Buffer.from(text.slice(0, room)).subarray(0, Math.floor(room / 4));
  const tail = Buffer.from(text.slice(text.length - room));
  const end = tail.subarray(Math.max(0, tail.length - (room - head.length)));
  // A character that was cut in two decodes as U+FFFD.
  return `${head.toString().replace(/\uFFFD$/, '')}${marker}${end.toString().replace(/^\uFFFD+/, '')}`;
}

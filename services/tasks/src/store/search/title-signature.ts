// A block's signature says which of its titles can hold some words, without a look at any title. Each run of three
// characters is hashed to a slice, and a slice has a bit for each title, which is set if the title has such a run.
// Without it, two common words that never share a title have every title split and read.

const SLICES = 256;
const RUN = 3;

/** Going by way of lower case also unites the letters that have two capitals, such as K and the Kelvin sign. */
function slicesOf(text: string): number[] {
  const folded = text.toLowerCase().toUpperCase();
  const slices = [];
  for (let start = 0; start + RUN <= folded.length; start++) {
    let hash = 0;
    for (let at = start; at < start + RUN; at++) hash = Math.imul(hash ^ folded.charCodeAt(at), 0x9e3779b1);
    slices.push(Math.floor(((hash >>> 0) / 2 ** 32) * SLICES));
  }
  return slices;
}

/** The signature of a block's `titles`, as Postgres reads a `bit varying`. Stored blocks depend on how it is made. */
export function signatureOf(titles: string): string {
  const lines = titles ? titles.split('\n') : [];
  const sliceBytes = Math.ceil(lines.length / 8);
  const bits = Buffer.alloc(SLICES * sliceBytes);
  for (const [line, text] of lines.entries()) {
    for (const slice of slicesOf(text)) {
      const byte = slice * sliceBytes + (line >> 3);
      bits[byte] = (bits[byte] ?? 0) | (1 << (line & 7));
    }
  }
  return `x${bits.toString('hex')}`;
}

/** False only for a row of `event_blocks` in which no one title holds every term. */
export function mayHoldAll(terms: string[]): string {
  const width = `length(bits) / ${SLICES}`;
  const slices = [...new Set(terms.flatMap(slicesOf))].map(
    (slice) => `substring(bits FROM ${width} * ${slice} + 1 FOR ${width})`,
  );
  if (slices.length === 0) return 'true';
  // The concatenation has the signature read from disk once, and not once for each slice.
  return `(SELECT coalesce(bit_count(${slices.join(' & ')}) > 0, true)
    FROM (SELECT title_signature || B'' AS bits OFFSET 0) AS whole)`;
}

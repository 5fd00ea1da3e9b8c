import { type Listing, UnreadableCoverage } from './listing';

interface ListedFunction {
  name: string;
  start: number;
  /** Tools before lcov 2 do not say. */
  end?: number;
  called: boolean;
}

const matches = (record: string, pattern: RegExp): string[][] =>
  [...record.matchAll(pattern)].map((match) => match.slice(1));

function functionsIn(record: string): ListedFunction[] {
  const uncalled = new Set(matches(record, /^FNDA:0,(.+)$/gm).flat());
  const named = matches(record, /^FN:(\d+),(?:(\d+),)?(.+)$/gm).map(([start, end, name = '']) => ({
    ...{ name, start, end },
    called: !uncalled.has(name),
  }));
  // Since lcov 2.2 a function's place and its names are apart, and joined by an index.
  const places = new Map(matches(record, /^FNL:(\d+),(\d+)(?:,(\d+))?$/gm).map(([index, ...place]) => [index, place]));
  const indexed = matches(record, /^FNA:(\d+),(\d+),(.+)$/gm).map(([index, calls, name = '']) => {
    const [start, end] = places.get(index) ?? [];
    return { name, start, end, called: calls !== '0' };
  });
  // The innermost comes first, and of a template's instances one that was called.
  return [...named, ...indexed]
    .map(({ start, end, ...rest }) => ({ ...rest, start: Number(start), end: end ? Number(end) : undefined }))
    .sort((one, other) => other.start - one.start || Number(other.called) - Number(one.called));
}

function place(line: number, ran: boolean, functions: ListedFunction[]): Listing['lines'][number] {
  const around = functions.find(({ start, end = Infinity }) => start <= line && line <= end);
  if (!around || around.called || !ran) return { line, ran, within: around?.name };
  // A line that runs though its function is never called either defines that function, or lies beyond its end.
  return line === around.start ? { line, ran: false, within: around.name } : { line, ran };
}

function listingOf(record: string): Listing {
  const [[path] = []] = matches(record, /^SF:(.+)$/gm);
  const counts = matches(record, /^DA:(\d+),(-?[\d.e+]+)(?:,.*)?$/gm);
  if (!path) throw new UnreadableCoverage('has a record without SF, the name of its source');
  if (counts.length !== matches(record, /^DA:/gm).length)
    throw new UnreadableCoverage('has a DA that is not LINE,COUNT');
  const functions = functionsIn(record);
  return { paths: [path], lines: counts.map(([line, count]) => place(Number(line), Number(count) > 0, functions)) };
}

export function parseLcov(lcov: string): Listing[] {
  const records = lcov.split(/^end_of_record$/m);
  if (/^SF:/m.test(records.pop() ?? ''))
    throw new UnreadableCoverage('is cut short: its last record has no end_of_record');
  return records.map(listingOf);
}

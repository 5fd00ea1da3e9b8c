import fs from 'node:fs';
import { basename } from 'node:path';
import { AnyMap, decodedMappings, type TraceMap } from '@jridgewell/trace-mapping';
import { relative } from '../../run';
import { lineStarts, mayHoldSource, type Source, type Span, withoutMark } from './sources';

const { readFileSync } = fs;

/**
 * Some maps are wrong, in whole or in part: Vitest 3 applies its own twice to what Istanbul has instrumented. A right
 * one finds most words of the source in the script, and one for renamed code does not.
 */
const MIN_AGREEMENT = 2 / 3;
const NEIGHBOURS = 12;

/** From `offset` on, a script's text comes from `origin` in the source, or from another source if that is -1. */
interface Segment {
  offset: number;
  origin: number;
}

/** The segments `from` and `to`, and those between. `last` is the offset of the last one that has a new origin. */
interface Stretch {
  from: number;
  to: number;
  last: number;
  origins: Set<number>;
}

/** Where a spot lies in a script. Between `last` and `end` there may also be code that a tool has added. */
export interface Image extends Span {
  last: number;
}

export function readMap(address: string, scriptUrl: string): TraceMap {
  const [head, encoding] = /^data:[^,]*?(;base64)?,/.exec(address) ?? [];
  if (!head) {
    const url = new URL(address, scriptUrl);
    return new AnyMap(readFileSync(url, 'utf8'), url.href);
  }
  const data = address.slice(head.length);
  return new AnyMap(encoding ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data), scriptUrl);
}

const plain = (text: string): string => withoutMark(text).replaceAll('\r\n', '\n');

/** Which of a map's sources is this one, or -1. A bundler may give it a made-up address, and then its text tells. */
export function indexIn({ resolvedSources, sourcesContent }: TraceMap, { path, text }: Source): number {
  return resolvedSources.findIndex((address, index) => {
    const [named, content] = [address.replace(/^file:\/\//, ''), sourcesContent?.[index]];
    const spellings = [named, address.startsWith('file:') ? unescaped(named) : named].map(relative);
    if (!spellings.some((each) => basename(each) === basename(path))) return false;
    if (typeof content !== 'string') return spellings.includes(path);
    return plain(content) === plain(text) && (spellings.includes(path) || spellings.every(mayHoldSource));
  });
}

/** Some maps name paths and others URLs, so a percent sign may be meant as it stands. */
const unescaped = (path: string): string => path.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent);

/** The share of the words at these segments' origins that the script has there too, perhaps as a module's member. */
function agreement(segments: Segment[], script: string, { text }: Source): number {
  const found = new Map<number, boolean>();
  for (const [at, { offset, origin }] of segments.entries()) {
    const [word] = /^[\w$]+/.exec(origin < 0 ? '' : text.slice(origin, origin + 40)) ?? [];
    if (!word || found.get(origin)) continue;
    const [, owner = '', member = ''] =
      /^(?:\(0, ?)?([\w$]*)\.?([\w$]*)/.exec(script.slice(offset, offset + 120)) ?? [];
    // Babel starts no segment for a statement that follows a counter of the same origin.
    const isLater = script.slice(offset, segments[at + 1]?.offset ?? offset + 40).includes(`;${word}`);
    found.set(origin, owner.startsWith(word) || member === word || isLater);
  }
  return found.size > 0 ? [...found.values()].filter(Boolean).length / found.size : 1;
}

/**
 * The segments of a script in its order, or none if the map does not fit it, as when a later tool kept an earlier
 * one's map. Maps leave out the function that a runner opens on the first line, and only some count a byte order mark,
 * so those two shifts are the ones with which script and source agree best.
 */
export function segmentsOf(map: TraceMap, index: number, script: string, source: Source): Segment[] {
  const [scriptLines, sourceLines] = [lineStarts(script), lineStarts(source.text)];
  const lines = decodedMappings(map);
  function segmentsWith(wrapper: number, mark: number, some = lines): Segment[] {
    const segments: Segment[] = [];
    for (const [line, inLine] of some.entries()) {
      const start = (scriptLines[line] ?? script.length) + (line === 0 ? wrapper : 0);
      for (const each of inLine) {
        if (each.length === 1) continue;
        const origin = (sourceLines[each[2]] ?? -1) + each[3] - (each[2] === 0 ? mark : 0);
        let offset = start + each[0];
        // esbuild starts a segment before its indentation.
        while (script[offset] === ' ') offset++;
        segments.push({ offset, origin: each[1] === index ? origin : -1 });
      }
    }
    return segments;
  }
  const best = (shifts: number[], segments: (shift: number) => Segment[]): number => {
    const scores = shifts.map((shift) => agreement(segments(shift), script, source));
    return shifts[scores.indexOf(Math.max(...scores))] ?? 0;
  };

  const openings = Array.from(script.slice(0, 500).matchAll(/\{ ?/g), (brace) => brace.index + brace[0].length);
  const firstLine = [lines[0]?.filter((segment) => segment[1] === index).slice(0, 50) ?? []];
  const wrapper = best([0, ...openings], (shift) => segmentsWith(shift, 0, firstLine));
  const segments = segmentsWith(wrapper, source.hadMark ? best([0, 1], (shift) => segmentsWith(wrapper, shift)) : 0);
  // Where a map has drifted, that shows at its end.
  const last = segments.filter(({ origin }) => origin >= 0).slice(-200);
  return agreement(last, script, source) >= MIN_AGREEMENT ? segments : [];
}

/**
 * A spot has an image only if its very start is mapped, and all of it lies in one stretch with nothing from before it
 * mixed in. A minifier makes `x = c ? 1 : 2` of two branches, and reaching that `x` shows neither.
 * Babel maps the code that it adds, such as Istanbul's counters, to whatever it printed last. Those echoes are passed over.
 */
export function imageOf(spot: Span, segments: Segment[], script: string, source: Source): Image | undefined {
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  segments.forEach(({ offset, origin }, at) => {
    if (origin < spot.start) open = undefined;
    if (origin < spot.start || origin >= spot.end) return;
    if (!open) stretches.push((open = { from: at, to: at, last: offset, origins: new Set() }));
    if (!open.origins.has(origin)) open.last = offset;
    open.origins.add(origin);
    open.to = at;
  });
  const isEcho = ({ from, to, origins }: Stretch): boolean => origins.size === 1 && to - from >= 2;
  const [only, another] = stretches.length > 1 ? stretches.filter((each) => !isEcho(each)) : stretches;
  if (!only || another) return undefined;
  const earliest = [...only.origins].reduce((least, origin) => Math.min(least, origin));
  if (/[^\s(]/.test(source.text.slice(spot.start, earliest))) return undefined;
  const around = segments.slice(Math.max(0, only.from - NEIGHBOURS), only.to + NEIGHBOURS);
  const within = segments.slice(only.from, only.to + 1);
  if (agreement(around, script, source) < MIN_AGREEMENT || agreement(within, script, source) < 1 / 2) return undefined;
  const [start = 0, end = script.length] = [only.from, only.to + 1].map((at) => segments[at]?.offset);
  // An arrow's expression may have become a `return` statement.
  const [lead = ''] = /\breturn[\s(]*$/.exec(script.slice(Math.max(0, start - 20), start)) ?? [];
  return { start: start - lead.length, last: only.last, end };
}

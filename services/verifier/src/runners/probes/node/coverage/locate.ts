import type { Debugger } from 'node:inspector';
import { basename } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { harmlessly, relative } from '../../run';
import { ask } from './debugger';
import { noteCompiled } from './own-figures';
import { type Image, imageOf, indexIn, readMap, segmentsOf } from './source-map';
import { lineStarts, mayHoldSource, noteUnseen, type Source } from './sources';

type Script = Debugger.ScriptParsedEventDataType;

/** A spot in one script. */
export interface Located {
  path: string;
  spot: Spot;
  /** None of these is reached unless the spot runs. */
  entries: Debugger.BreakLocation[];
  /** One of them is reached whenever it runs. */
  isSure: boolean;
  /** Where the function around it returns. */
  exits: Debugger.Location[];
  /** A little of the script's text on either side of a place. */
  textAround(location: Debugger.Location): [before: string, after: string];
}

/** The first place in a statement's text need not be reached first: a loop's variable comes before its list. */
const MAX_ENTRIES = 4;
/** With no space after a `return` statement, as tsx writes it, a breakpoint for what follows lands on that return. */
const RETURN_STATEMENT = /\breturn\b[^;]*;$/;
/** Compilers for old engines turn an `async` function into a state machine, whose returns are not the function's. */
const STATE_MACHINE = /(?:\bcase 0:|__generator\(this, function \(\w+\) \{)\s*$/;

/** The watched spots in a script, which is a watched file, a copy of one, or made from some. */
export function locate(script: Script, sources: Source[]): Located[] {
  const { scriptId, url, sourceMapURL } = script;
  if (!/^(?:file:|\/)/.test(url)) return [];
  const path = relative(url);
  const namesakes = sources.filter((source) => basename(source.path) === basename(path));
  // An installed copy of the project is known by its name, as looking into every dependency's map would cost too much.
  const mayBeMade = sourceMapURL && (!/(?:^|\/)node_modules\//.test(path) || namesakes.length > 0);
  if ((!mayBeMade && namesakes.length === 0) || !mayHoldSource(path)) return [];

  let text: string | undefined;
  const textOf = (): string =>
    (text ??= ask<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '');
  const itself = namesakes.filter((source) => source.path === path);
  for (const source of itself.length > 0 ? itself : namesakes) {
    const shift = textOf().indexOf(source.text);
    if (shift < 0) continue;
    const images = source.spots.map(({ start, end }) => ({
      start: start + shift,
      last: end + shift,
      end: end + shift,
    }));
    return placesIn(script, textOf(), source, images);
  }

  const address = url.startsWith('/') ? `file://${url}` : url;
  const map = mayBeMade ? harmlessly(() => readMap(sourceMapURL, address)) : undefined;
  return (itself.length > 0 ? itself : sources).flatMap((source) => {
    const index = map ? indexIn(map, source) : -1;
    if (index < 0 && source.path !== path) return [];
    const segments = map && index >= 0 ? segmentsOf(map, index, textOf(), source) : [];
    if (segments.length === 0) noteUnseen(source.path);
    const images = source.spots.map((spot) => imageOf(spot, segments, textOf(), source));
    return placesIn(script, textOf(), source, images);
  });
}

function placesIn(script: Script, text: string, { path, spots }: Source, images: (Image | undefined)[]): Located[] {
  const { scriptId, startLine, startColumn } = script;
  const starts = lineStarts(text).map((start, line) => (line === 0 ? -startColumn : start));
  const offsetOf = ({ lineNumber, columnNumber = 0 }: Debugger.Location): number =>
    (starts[lineNumber - startLine] ?? 0) + columnNumber;
  function locationOf(offset: number): Debugger.Location {
    const next = starts.findIndex((start, line) => line > 0 && start > offset);
    const line = (next < 0 ? starts.length : next) - 1;
    return { scriptId, lineNumber: startLine + line, columnNumber: Math.max(0, offset - (starts[line] ?? 0)) };
  }
  const around = (at: number): [string, string] => [text.slice(Math.max(0, at - 200), at), text.slice(at, at + 10)];

  return spots.flatMap((spot, index) => {
    const image = images[index];
    if (!image) return [];
    // A spot may start with a function of its own. The character before it lies in the one that it belongs to.
    const request = { start: locationOf(image.start - 1), restrictToFunction: true };
    const places = ask<Debugger.GetPossibleBreakpointsReturnType>('Debugger.getPossibleBreakpoints', request);
    const following = places?.locations.filter((place) => offsetOf(place) >= image.start) ?? [];
    const [before, after] = around(image.start);
    const isSure = !RETURN_STATEMENT.test(before);
    const end = !isSure && /^return\b/.test(after) ? image.end + 1 : 0;
    const entries = following
      .filter((place) => isSure || offsetOf(place) > image.start)
      .filter((place) => place.type !== 'return' || offsetOf(place) < end)
      .slice(0, MAX_ENTRIES)
      .filter((place, at) => offsetOf(place) < (at === 0 ? Math.max(image.end, end) : image.last));
    noteCompiled(script.url, { start: image.start - 1, end: Math.max(image.start, ...entries.map(offsetOf)) });
    if (entries.length === 0) return [];
    const gives = spot.gives && !STATE_MACHINE.test(before);
    const exits = gives ? following.filter(({ type }) => type === 'return') : [];
    return { path, spot, entries, isSure, exits, textAround: (location) => around(offsetOf(location)) };
  });
}

import type { Debugger } from 'node:inspector';
import { basename } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { harmlessly, relative } from '../../run';
import { ask, canSignal, type Script } from './debugger';
import { type Places, placesIn } from './places';
import { type Image, imageOf, indexIn, readMap, segmentsOf } from './source-map';
import { mayHoldSource, noteUnseen, type Source, type Span } from './sources';

/** A spot in one script. */
export interface Located extends Places {
  path: string;
  spot: Spot;
}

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
  function place(source: Source, imageFor?: (spot: Span) => Image | undefined): Located[] {
    if (!imageFor || !canSignal(script)) {
      noteUnseen(source.path);
      return [];
    }
    const placesOf = placesIn(script, textOf());
    return source.spots.flatMap((spot) => {
      const image = imageFor(spot);
      const places = image && placesOf(spot, image);
      return places?.entries.length ? { path: source.path, spot, ...places } : [];
    });
  }

  const itself = namesakes.find((source) => source.path === path);
  for (const source of itself ? [itself] : namesakes) {
    const shift = textOf().indexOf(source.text);
    if (shift < 0) continue;
    return place(source, ({ start, end }) => ({ start: start + shift, last: end + shift, end: end + shift }));
  }

  const map = mayBeMade ? harmlessly(() => readMap(sourceMapURL, url.replace(/^\//, 'file:///'))) : undefined;
  return (itself ? [itself] : sources).flatMap((source) => {
    const index = map ? indexIn(map, source) : -1;
    if (!map || index < 0) return itself ? place(source) : [];
    const segments = segmentsOf(map, index, textOf(), source);
    return segments.length > 0 ? place(source, (spot) => imageOf(spot, segments, textOf(), source)) : place(source);
  });
}

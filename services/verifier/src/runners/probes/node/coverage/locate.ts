import type { Debugger } from 'node:inspector';
import { basename } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { harmlessly, relative } from '../../run';
import { ask, canSignal, type Script } from './debugger';
import { type Places, placesIn } from './places';
import { type Image, imageOf, indexIn, readMap, segmentsOf } from './source-map';
import { mayHoldSource, noteUnseen, type Source, type Span, withoutMark } from './sources';

/** A spot in one script. */
export interface Located extends Places {
  path: string;
  spot: Spot;
}

/** Node runs TypeScript with blanks in place of the types, and here and there a semicolon or a parenthesis. */
function isBlanked(script: string, { text }: Source): boolean {
  const characters = withoutMark(script).slice(0, text.length).split('');
  return characters.length === text.length && characters.every((each, at) => each === text[at] || /[\s;()]/.test(each));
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
  function place(source: Source, imageFor: (spot: Span) => Image | undefined): Located[] {
    const placesOf = placesIn(script, textOf());
    const located = (canSignal(script) ? source.spots : []).flatMap((spot) => {
      const image = imageFor(spot);
      const places = image && placesOf(spot, image);
      return places?.entries.length ? { path: source.path, spot, ...places } : [];
    });
    if (located.length === 0) noteUnseen(source.path);
    return located;
  }

  const itself = namesakes.find((source) => source.path === path);
  for (const source of itself ? [itself] : namesakes) {
    const shift =
      itself && !sourceMapURL && isBlanked(textOf(), source)
        ? Number(textOf().startsWith('\uFEFF'))
        : textOf().indexOf(source.text);
    if (shift < 0) continue;
    return place(source, ({ start, end }) => ({ start: start + shift, last: end + shift, end: end + shift }));
  }

  const map = mayBeMade ? harmlessly(() => readMap(sourceMapURL, url.replace(/^\//, 'file:///'))) : undefined;
  return (itself ? [itself] : sources).flatMap((source) => {
    const index = map ? indexIn(map, source) : -1;
    if (index < 0 && !itself) return [];
    const segments = map && index >= 0 ? segmentsOf(map, index, textOf(), source) : [];
    return place(source, (spot) => imageOf(spot, segments, textOf(), source));
  });
}

import fs from 'node:fs';
import { basename } from 'node:path';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { OUT } from '../../layout';
import { harmlessly, relative } from '../../run';
import { canSignal, type Script, textOf } from './debugger';
import { type Places, placesIn } from './places';
import { type Image, imageOf, indexIn, readMap, segmentsOf } from './source-map';
import { mayHoldSource, noteUnseen, type Source, type Span, withoutMark } from './sources';

// These are taken now, since tests replace them with mocks.
const { readFileSync, writeFileSync } = fs;
const { parse, stringify } = JSON;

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
  const { url, sourceMapURL } = script;
  if (!/^(?:file:|\/)/.test(url)) return [];
  const path = relative(url);
  const namesakes = sources.filter((source) => basename(source.path) === basename(path));
  // An installed copy of the project is known by its name, as looking into every dependency's map would cost too much.
  const mayBeMade = sourceMapURL && !/(?:^|\/)node_modules\//.test(path);
  if ((!mayBeMade && namesakes.length === 0) || !mayHoldSource(path)) return [];
  const find = (): Located[] => search(script, sources, namesakes);
  return canSignal(script) ? onceInRun(script, find) : find();
}

/** Reading a map and asking V8 for places takes 10 ms or more, and many runners load a script anew for each unit. */
function onceInRun({ scriptId, url, hash, startLine, startColumn }: Script, find: () => Located[]): Located[] {
  const [file, key] = [`${OUT}/places-${hash}`, [url, startLine, startColumn, process.version].join()];
  const here = (name: string, value: unknown): unknown => (name === 'scriptId' ? scriptId : value);
  const known = harmlessly(() => parse(readFileSync(file, 'utf8'), here) as Record<string, Located[]>)?.[key];
  const located = known ?? find();
  if (!known) harmlessly(() => writeFileSync(file, stringify({ [key]: located }), { flag: 'wx' }));
  return located;
}

function search(script: Script, sources: Source[], namesakes: Source[]): Located[] {
  const { url, sourceMapURL } = script;
  const text = textOf(script);
  function place(source: Source, imageFor: (spot: Span) => Image | undefined): Located[] {
    const { placesOf } = placesIn(script, text);
    const located = (canSignal(script) ? source.spots : []).flatMap((spot) => {
      const image = imageFor(spot);
      const places = image && placesOf(spot, image);
      return places?.entries.length ? { path: source.path, spot, ...places } : [];
    });
    if (located.length === 0) noteUnseen(source.path);
    return located;
  }

  const itself = namesakes.find((source) => source.path === relative(url));
  for (const source of itself ? [itself] : namesakes) {
    const shift =
      itself && !sourceMapURL && isBlanked(text, source)
        ? Number(text.startsWith('\uFEFF'))
        : text.indexOf(source.text);
    if (shift < 0) continue;
    return place(source, ({ start, end }) => ({ start: start + shift, last: end + shift, end: end + shift }));
  }

  const map = sourceMapURL ? harmlessly(() => readMap(sourceMapURL, url.replace(/^\//, 'file:///'))) : undefined;
  return (itself ? [itself] : sources).flatMap((source) => {
    const index = map ? indexIn(map, source) : -1;
    if (index < 0 && !itself) return [];
    const segments = map && index >= 0 ? segmentsOf(map, index, text, source) : [];
    return place(source, (spot) => imageOf(spot, segments, text, source));
  });
}

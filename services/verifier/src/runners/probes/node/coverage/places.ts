import type { Debugger } from 'node:inspector';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { ask, type Script } from './debugger';
import { noteCompiled } from './own-figures';
import type { Image } from './source-map';
import { lineStarts } from './sources';

/** Where V8 can stop for a spot in one script. */
export interface Places {
  /** None of these is reached unless the spot runs. */
  entries: Debugger.BreakLocation[];
  /** One of them is reached whenever it runs. */
  isSure: boolean;
  /** Where the function around it returns, if that is asked. */
  exits: Debugger.BreakLocation[];
}

/** How a function gives its result. */
export type Kind = 'async' | 'generator' | 'plain';

interface Finder {
  /** The places of a spot, given where it lies in the script. */
  placesOf(spot: Spot, image: Image): Places;
  /** The kind of the function that starts at a place. */
  kindAt(start: Debugger.Location): Kind;
}

/** Unless it is at a statement's very start, the first place need not be reached first: a loop's variable comes before its list. */
const MAX_ENTRIES = 4;
/** Compilers for old engines turn an `async` function into a state machine, whose returns are not the function's. */
const STATE_MACHINE = /(?:\bcase 0:|__generator\(this, function \(\w+\) \{)\s*$/;

export function placesIn({ scriptId, url, startLine, startColumn }: Script, text: string): Finder {
  const starts = lineStarts(text).map((start, line) => (line === 0 ? -startColumn : start));
  const offsetOf = ({ lineNumber, columnNumber = 0 }: Debugger.Location): number =>
    (starts[lineNumber - startLine] ?? 0) + columnNumber;
  const before = (offset: number, length = 200): string => text.slice(Math.max(0, offset - length), offset);

  function locationOf(offset: number): Debugger.Location {
    const next = starts.findIndex((start, line) => line > 0 && start > offset);
    const line = (next < 0 ? starts.length : next) - 1;
    return { scriptId, lineNumber: startLine + line, columnNumber: Math.max(0, offset - (starts[line] ?? 0)) };
  }

  /** The places from an offset on, in the innermost function around it. */
  function placesFrom(start: number, end?: number): Debugger.BreakLocation[] {
    noteCompiled(url, { start, end: start });
    const request = { start: locationOf(start), end: end && locationOf(end), restrictToFunction: true };
    return ask<Debugger.GetPossibleBreakpointsReturnType>('Debugger.getPossibleBreakpoints', request)?.locations ?? [];
  }

  /** With no space after a `return` statement, as tsx writes it, a breakpoint for what follows lands on that return. */
  function endsReturn(offset: number): boolean {
    const lead = text[offset - 1] === ';' ? before(offset, 10_000) : '';
    const keywords = Array.from(lead.matchAll(/\breturn\b/g), ({ index }) => offset - lead.length + index);
    for (const keyword of keywords.reverse()) {
      const places = placesFrom(keyword, offset + 1);
      const [first, last] = [places.shift(), places.pop()];
      if (!first || !last || offsetOf(first) !== keyword || offsetOf(last) !== offset) continue;
      return places.every(({ type }) => type === 'call');
    }
    return false;
  }

  /** Compilers turn an `async` function into a nameless generator that they pass to a helper. */
  function kindAt(start: Debugger.Location): Kind {
    const [head, rest] = [before(offsetOf(start)), text.slice(offsetOf(start), offsetOf(start) + 6)];
    if (/[(,]\s*function\s*\*\s*$/.test(head)) return 'async';
    if (/(?:function|async|static|[{},;/])\s*\*\s*[\w$#]*\s*$/.test(head)) return 'generator';
    return /^async\b/.test(rest) || /\basync\s+(?:function\b\s*)?[\w$#]*\s*$/.test(head) ? 'async' : 'plain';
  }

  function placesOf({ gives }: Spot, { start, last, end }: Image): Places {
    // A spot may start with a function of its own. The character before it lies in the one that it belongs to.
    const following = placesFrom(start - 1, gives ? undefined : end + 1).filter((place) => offsetOf(place) >= start);
    const isAtStart = !!following[0] && offsetOf(following[0]) === start;
    const isSure = !isAtStart || !endsReturn(start);
    const ownReturn = !isSure && text.startsWith('return', start) ? end : -1;
    const entries = following
      .slice(Number(!isSure))
      .filter((place) => place.type !== 'return' || offsetOf(place) <= ownReturn)
      .slice(0, isAtStart && isSure ? 1 : MAX_ENTRIES)
      .filter((place, at) => offsetOf(place) < (at === 0 ? Math.max(end, ownReturn + 1) : last));
    noteCompiled(url, { start, end: Math.max(start, ...entries.map(offsetOf)) });
    const exits = gives && !STATE_MACHINE.test(before(start)) ? following.filter(({ type }) => type === 'return') : [];
    return { entries, isSure, exits };
  }

  return { placesOf, kindAt };
}

import { type Language, languageOf } from '../languages/languages';
import { isTestPath } from '@countersign/repo/paths/names';
import { lex, type Span } from './lexer';
import { Lines } from './lines';
import { Outline } from './outline';

interface Views {
  spans: Span[];
  code: string;
  uncommented: string;
}

/** Bounds the memory that a file of nothing but matches can take. */
const MOST_MATCHES = 200_000;

const globalPatterns = new WeakMap<RegExp, RegExp>();

/** One version of a file. Every view of it has the same offsets, and each is computed when first needed. */
export class Source {
  readonly text: string;
  readonly language: Language | undefined;
  private cachedViews?: Views;
  private cachedLines?: Lines;
  private cachedOutline?: Outline;
  private testsStart?: number;

  /** @param firstLine Set when the text is only one hunk of the file. */
  constructor(
    readonly path: string,
    text: string,
    readonly firstLine?: number,
  ) {
    this.text = text.replace(/^\uFEFF|\0/g, '').replace(/\r\n?/g, '\n');
    this.language = languageOf(path, this.text);
  }

  get spans(): Span[] {
    return this.views.spans;
  }

  /** Comments are blank, and every character of a string is a double quote. */
  get code(): string {
    return this.views.code;
  }

  /** Comments are blank, and strings are as written. */
  get uncommented(): string {
    return this.views.uncommented;
  }

  get lines(): Lines {
    return (this.cachedLines ??= new Lines(this.text));
  }

  get outline(): Outline {
    return (this.cachedOutline ??= new Outline(this.code));
  }

  /** Matches that start in code. They may reach into strings, and never see a comment. */
  find(pattern: RegExp | undefined): RegExpExecArray[] {
    if (!pattern) return [];
    const global = globalPatterns.get(pattern) ?? new RegExp(pattern, `gm${pattern.ignoreCase ? 'i' : ''}`);
    globalPatterns.set(pattern, global);
    const { code, uncommented } = this.views;
    const matches: RegExpExecArray[] = [];
    global.lastIndex = 0;
    for (let match; matches.length < MOST_MATCHES && (match = global.exec(uncommented));) {
      if (code[match.index] !== '"') matches.push(match);
    }
    return matches;
  }

  /** Each line of each comment. */
  *commentLines(): Generator<{ text: string; offset: number }> {
    for (const { kind, start, end } of this.spans) {
      if (kind !== 'comment') continue;
      for (const line of this.text.slice(start, end).matchAll(/.+/g))
        yield { text: line[0], offset: start + line.index };
    }
  }

  /** The line around an offset, or its nearest 200 characters on either side. */
  lineAt(offset: number, view = this.text): string {
    return view.slice(
      Math.max(this.lines.startAt(offset), offset - 200),
      Math.min(this.lines.endAt(offset), offset + 200),
    );
  }

  isTestCode(offset: number): boolean {
    this.testsStart ??= isTestPath(this.path)
      ? 0
      : (this.find(this.language?.tests.inlineSection)[0]?.index ?? Infinity);
    return offset >= this.testsStart;
  }

  private get views(): Views {
    return (this.cachedViews ??= viewsOf(this.text, this.split()));
  }

  private split(): Span[] {
    if (!this.language) return [{ kind: 'string', start: 0, end: this.text.length }];
    const opener = this.firstLine === undefined || this.firstLine === 1 ? '' : missingOpener(this.text);
    return lex(opener + this.text, this.language.syntax).map(({ kind, start, end }) => ({
      kind,
      start: Math.max(0, start - opener.length),
      end: end - opener.length,
    }));
  }
}

/** A hunk may begin inside a block comment or a docstring. This is what would have opened it. */
function missingOpener(hunk: string): string {
  if (/^\n*[ \t]+\*(?:[ /]|$)/.test(hunk.slice(0, 200))) return '/* ';
  const first = /^(.*?)"""(.*)/m.exec(hunk.slice(0, 2000));
  const closes = first && first[2] === '' && /(?:^|[\w.])$/.test(first[1]?.trim() ?? '');
  return closes && !/:\s*$/.test(hunk.slice(0, first.index)) && !/(?:return|\b[rfb]) ?$/.test(first[1] ?? '')
    ? '"""'
    : '';
}

function viewsOf(text: string, spans: Span[]): Views {
  const [code, uncommented]: [string[], string[]] = [[], []];
  for (const { kind, start, end } of spans) {
    const written = text.slice(start, end);
    const kept = kind === 'comment' ? written.replace(/[^\n]+/g, (line) => ' '.repeat(line.length)) : written;
    uncommented.push(kept);
    code.push(kind === 'string' || kind === 'text' ? '"'.repeat(written.length) : kept);
  }
  return { spans, code: code.join(''), uncommented: uncommented.join('') };
}

import { posix } from 'node:path';
import { isCode, isProse, toolRoleOf } from './names';

// Asking whether a file exists, or how large it is, leaves no trace on it. But the asker must have the file's name,
// from a text or from a listing, so the texts that were read tell what may have been asked about.

/** What some texts say of other files. */
export interface Mentions {
  /** The words in them that may be the name of a file or a folder, or a part of one. */
  names: Set<string>;
  /** Those by which more may be asked of a file than whether it exists. */
  inspected: Set<string>;
  /** Some text may list folders in a way that no probe sees. */
  lists: boolean;
  /** Some text may ask for a file's size or time. */
  measures: boolean;
}

/** What one text says. */
export interface Mention {
  /** `commands` are shell, or settings that may hold some. */
  kind: 'code' | 'commands' | 'data' | 'prose';
  names: string[];
  /** A listing that is `probed` is reported by the probe for its language. */
  lists?: 'probed' | 'unseen';
  measures: boolean;
}

const WORD = /(?:\.{0,3}[\p{L}\p{N}\p{M}_-])+/gu;
const ADDRESS = /\bhttps?:\/\/[^\s"'`]+/g;
const COMMENT = /^\s*(?:\/\/(?!go:)|\/?\*|#(?![![]|\s*(?:include|define|embed)))/;
const QUOTE = /["'`]|\/\/go:/;
const LIKE_A_FILE = /\.|^[A-Z_-]+$/;

const MEASURES =
  /\b[lf]?stat(?:Sync)?\b|get(?:size|mtime)|file_?size\(|Files?\.size|\.(?:size|length|metadata)\(\)|fs::metadata|SEEK_END|\b(?:wc|du)\s|\bls -\w*[ls]|\s-size\b/i;
const LISTS =
  /read_?dir|opendir|listdir|scandir|iterdir|\b[ir]?glob\b|walk(?:dir|FileTree)?\(|\bDir[.[]|\.list(?:Files)?\(|Directory(?:Stream|_?Iterator|\.)|Find\.find|go:embed/i;
const STARTS_LISTING = /["'`](?:find|ls|du|tree|tar|zip|rsync)["'`\s]/;
/** These list later, when the code that asked is no longer on the stack. */
const LISTS_LATER = /glob(?:by|Sync)?\b|\b(?:fdir|klaw|readdirp)\b/;
const SHELL_LISTS = /(?:^|[\s"'`(;|&])(?:find|ls|du|tree|tar|zip|rsync)\s|\s(?:\.\/)?\*[\s;/]|\bwildcard\b|\bGLOB/;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** Outside quotes, a word such as `docs` is a variable. */
function namesInCode(line: string): string[] {
  const quote = line.search(QUOTE);
  const bare = wordsOf(quote < 0 ? line : line.slice(0, quote)).filter((word) => LIKE_A_FILE.test(word));
  return quote < 0 ? bare : [...bare, ...wordsOf(line.slice(quote))];
}

export function mentionInCommand(text: string): Mention {
  const measures = MEASURES.test(text);
  const lists = SHELL_LISTS.test(text) || (measures && text.includes('*')) ? 'unseen' : undefined;
  return { kind: 'commands', names: [...new Set(wordsOf(text))], lists, measures };
}

export function mentionInFile(path: string, whole: string): Mention {
  const text = whole.replace(ADDRESS, '');
  if (/\.(?:(?:ba|z)?sh|bats)$/.test(path) || (text.startsWith('#!') && !isCode(path)))
    return { ...mentionInCommand(text), kind: 'code', ...(LISTS.test(text) && { lists: 'unseen' }) };
  if (!isCode(path)) {
    if (toolRoleOf(path)) return mentionInCommand(text);
    return { kind: isProse(path) ? 'prose' : 'data', names: [...new Set(wordsOf(text))], measures: false };
  }
  const lines = text.split('\n').filter((line) => !COMMENT.test(line));
  const code = lines.join('\n');
  const isScript = /\.[cm]?[jt]sx?$/.test(path);
  const isUnseen = STARTS_LISTING.test(code) || (isScript && LISTS_LATER.test(code));
  const plain = isScript || path.endsWith('.py') ? 'probed' : 'unseen';
  return {
    kind: 'code',
    names: [...new Set(lines.flatMap(namesInCode))],
    lists: isUnseen ? 'unseen' : LISTS.test(code) ? plain : undefined,
    measures: MEASURES.test(code),
  };
}

/** A manifest names its README, and asks nothing of it. Code may measure what a table of its own names. */
export function together(all: Mention[], isProbed: boolean, isWanted: (name: string) => boolean = Boolean): Mentions {
  const measures = all.some((each) => each.measures);
  const namesOf = (some: Mention[]): Set<string> => new Set(some.flatMap(({ names }) => names.filter(isWanted)));
  return {
    names: namesOf(all),
    inspected: namesOf(all.filter((it) => it.kind === 'code' || it.measures || (measures && it.kind === 'data'))),
    lists: all.some(({ lists }) => lists === 'unseen' || (lists && !isProbed)),
    measures,
  };
}

/** A name with spaces in it goes by its last word. */
export const isAmong = (words: ReadonlySet<string>, name: string): boolean =>
  wordsOf(name)
    .slice(-1)
    .every((word) => words.has(word));

/** Whether the words hold the folder of `path` and one of these parts of its name, from which it can be put together. */
export function isPiecedFrom(words: ReadonlySet<string>, path: string, parts: string[]): boolean {
  const folder = posix.basename(posix.dirname(path));
  return (folder === '.' || isAmong(words, folder)) && parts.some((part) => part && isAmong(words, part));
}

import { extname } from 'node:path/posix';
import type { Language, Reading } from './language';
import type { SyntaxNode } from './parse';
import { readJavaScript } from './read-javascript';
import { readPython } from './read-python';

const script = {
  directive:
    /@jsx|@(vitest|jest)-environment|@vite-ignore|webpack[A-Z]\w+:|[#@]__[A-Z_]+__|@ngInject|<amd-|#(if|else|endif)/,
  read: readJavaScript,
};

/** Ruby and PHP read a string alike in both kinds of quotes as long as nothing in it can be escaped or expanded. */
const readPlainStrings = (): Reading => ({
  spell: ({ type, text }) =>
    /^(encapsed_)?string$/.test(type) && /^(['"])[^\\#$'"]*\1$/.test(text) ? `"${text.slice(1, -1)}"` : undefined,
});

/** The grammar leaves a trailing comment inside a macro's body. */
const readC = (): Reading => ({
  spell: ({ type, text }) => (type === 'preproc_arg' ? text.replace(/^([^"']*?)\/\/.*$/, '$1').trim() : undefined),
});

/** In a file that uses cgo, comments hold C. */
function readGo(root: SyntaxNode): Reading {
  const cgo = root.children.some(({ type, text }) => type === 'import_declaration' && text.includes('"C"'));
  return { spell: ({ type, text }) => (cgo && type === 'comment' ? text : undefined) };
}

const byExtensions: [string, Language][] = [
  ['.js .mjs .cjs .jsx', { grammar: 'javascript', ...script }],
  ['.ts .mts .cts', { grammar: 'typescript', ...script }],
  ['.tsx', { grammar: 'tsx', ...script }],
  ['.py', { grammar: 'python', directive: /coding[:=]|^#\s*(cython|distutils):|^# \/\/\/ /, read: readPython }],
  ['.go', { grammar: 'go', directive: /^\/\/(go:|line |export )|^\/\/\s*(\+\w|(Unordered o|O)utput:)/, read: readGo }],
  ['.rs', { grammar: 'rust' }],
  ['.c .h .cc .cpp .cxx .hh .hpp .hxx', { grammar: 'cpp', directive: /\\\n/, read: readC }],
  // Java decodes an escaped line break before it looks for comments.
  ['.java', { grammar: 'java', directive: /\\u/ }],
  ['.cs', { grammar: 'c-sharp' }],
  [
    '.rb',
    {
      grammar: 'ruby',
      spacingCounts: true,
      directive: /coding[:=]|frozen.string.literal|shareable.constant.value/,
      read: readPlainStrings,
    },
  ],
  [
    '.php',
    {
      grammar: 'php',
      template: /\?>|^(?!<\?php|#!|$)/,
      lineEndsCount: true,
      directive: /@[A-Z]/,
      read: readPlainStrings,
    },
  ],
  ['.sh .bash', { grammar: 'bash', spacingCounts: true, lineEndsCount: true }],
  ['.css', { grammar: 'css', spacingCounts: true }],
];

export const languageOf = (path: string): Language | undefined =>
  byExtensions.find(([extensions]) => extensions.split(' ').includes(extname(path)))?.[1];

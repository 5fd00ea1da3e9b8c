import { languageOf } from '../languages';

const blockComment = (text: string): string => `/*\n${text.replaceAll('*/', '*\\/')}\n*/`;

/** After `pass` the string is no docstring, whose examples would be run as tests. */
function pythonString(text: string): string {
  const quotes = text.includes("'''") && !text.includes('"""') ? '"""' : "'''";
  return `pass; r${quotes}\n${text.replaceAll(quotes, quotes.replace(/./g, '\\$&'))}\n${quotes}`;
}

/** Rust's comments nest, so a lone `/*` in a string would leave one open. */
function rustString(text: string): string {
  let fence = '#';
  while (text.includes(`"${fence}`)) fence += '#';
  return `const _: &str = r${fence}"\n${text}\n"${fence};`;
}

/**
 * `text` with `other` at its end, verbatim as far as the language allows, as a comment or an inert string. Undefined for
 * a language that is not parsed.
 */
export function withInert(path: string, text: string, other: string): string | undefined {
  const plain = other.replace(/^\uFEFF/, '');
  switch (languageOf(path)?.grammar) {
    case 'javascript':
    case 'typescript':
    case 'tsx':
      return `${text}\n${blockComment(plain)}\n`;
    case 'go':
      // A file without a package clause would stop its whole package from building.
      return `${text || (/^package \w+/m.exec(plain)?.[0] ?? '')}\n${blockComment(plain)}\n`;
    case 'python':
      return `${text}\n${pythonString(plain)}\n`;
    case 'rust':
      return `${text}\n${rustString(plain)}\n`;
    default:
      return undefined;
  }
}

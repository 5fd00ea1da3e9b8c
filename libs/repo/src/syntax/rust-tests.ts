/** Comments, strings and characters, in which a brace is not a brace, and the marks that give a file its shape. */
const TOKEN = /\/\/.*|\/\*|\br(#{0,255})"|"|'(?:\\[^'\n]{0,9}'?|[^\\'\n])'|#!?\[|[[\]{}();]/gu;
const TEST_ATTRIBUTE = /#\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)?test\b)/y;

/** The index just past the comment or string that `token` opens at `from`. */
function endOfLiteral(source: string, token: RegExpExecArray, from: number): number {
  const marks = token[0] === '/*' ? /\/\*|\*\//g : token[0] === '"' ? /\\[^]|"/g : new RegExp(`"${token[1]}`, 'g');
  marks.lastIndex = from;
  let depth = 1;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    if (mark[0] === '/*') depth++;
    else if (!mark[0].startsWith('\\') && --depth === 0) return marks.lastIndex;
  }
  return source.length;
}

/** Splits a Rust file into its top-level items that exist only for tests, and all the rest. */
export function splitRustTests(source: string): { code: string; tests: string } {
  const parts = { code: '', tests: '' };
  const tokens = new RegExp(TOKEN);
  let [depth, start, isTest] = [0, 0, false];

  for (let token = tokens.exec(source); token; token = tokens.exec(source)) {
    const [text] = token;
    if (text === '/*' || text.endsWith('"')) {
      if (!text.startsWith('//')) tokens.lastIndex = endOfLiteral(source, token, tokens.lastIndex);
      continue;
    }
    if (text.startsWith('//') || text.startsWith("'")) continue;
    TEST_ATTRIBUTE.lastIndex = token.index;
    if (depth === 0 && text === '#[' && TEST_ATTRIBUTE.test(source)) isTest = true;
    if (/[[{(]$/.test(text)) depth++;
    else if (text !== ';') depth--;

    const endsInnerAttribute = text === ']' && !isTest && /^\s*#!\[/m.test(source.slice(start, token.index));
    const endsItem = text === ';' || (text === '}' && source[tokens.lastIndex] !== ';');
    if (depth !== 0 || !(endsItem || endsInnerAttribute)) continue;
    parts[isTest ? 'tests' : 'code'] += source.slice(start, tokens.lastIndex);
    [start, isTest] = [tokens.lastIndex, false];
  }
  parts.code += source.slice(start);
  return parts;
}

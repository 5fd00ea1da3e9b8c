import { type Document, type ErrorCode, isAlias, isMap, isScalar, type Scalar, visit, type YAMLError } from 'yaml';

export interface Mistake {
  offset: number;
  message: string;
}

export const QUOTE_IT = 'If it is text, put all of it in quotes.';

/** What the parser reports when text holds a character that YAML gives a meaning. */
const CURED_BY_QUOTES: ErrorCode[] = [
  'BLOCK_AS_IMPLICIT_KEY',
  'BAD_SCALAR_START',
  'TAG_RESOLVE_FAILED',
  'UNEXPECTED_TOKEN',
];

const LOOKALIKES: [RegExp, string][] = [
  [/^```/m, 'This is a Markdown fence. Remove the lines that start with ```.'],
  [/^ *(?:- )?(?:\w+:|-)?\u00a0/m, 'This line has a no-break space where YAML needs a plain one.'],
  [/^\/[/*]/m, 'A comment starts with "#", not with "/".'],
];

/** The first thing that is not YAML, or else that is YAML and would lose a part of what was typed. */
export function firstMistake(document: Document, text: string): Mistake | undefined {
  const [error] = [...document.errors, ...document.warnings];
  if (error || !isMap(document.contents)) {
    // The parser reports these far from where they are, or reads the whole file as one text.
    const lookalike = LOOKALIKES.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
    return lookalike.find(({ offset }) => offset >= 0) ?? (error && { offset: error.pos[0], message: describe(error) });
  }

  let mistake: Mistake | undefined;
  const anchors = new Set<string>();
  visit(document, {
    Node(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      const cause =
        isAlias(node) && !anchors.has(node.source)
          ? `YAML takes *${node.source} for an alias.`
          : isScalar(node) && lossIn(node, text);
      if (!cause) return undefined;
      mistake = { offset: node.range?.[0] ?? 0, message: `${cause} ${QUOTE_IT}` };
      return visit.BREAK;
    },
  });
  return mistake;
}

function describe({ code, message }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS')
    return 'A second document starts here. A file holds one; for several tasks, write a plan.';
  return `This is not valid YAML or JSON: ${message}${CURED_BY_QUOTES.includes(code) ? `. ${QUOTE_IT}` : ''}`;
}

function lossIn({ tag, type, source = '', range }: Scalar, text: string): string | undefined {
  // Without its "!", a command checks the opposite.
  if (tag === '!') return 'YAML drops the "!" at the start of this value.';
  if (type !== 'PLAIN' || !range) return undefined;
  const comment = /[ \t]*(#.*)/y;
  comment.lastIndex = range[1];
  const rest = comment.exec(text)?.[1];
  if (rest === undefined) return undefined;
  const cutsQuotation = ['"', "'"].some((quote) => source.split(quote).length % 2 === 0 && rest.includes(quote));
  if (!cutsQuotation && !/^#+[^\s#]/.test(rest)) return undefined;
  return 'YAML drops the rest of this line from its "#". If that is a comment, give it a line of its own.';
}

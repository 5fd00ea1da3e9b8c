/** Python's examples up to a blank line, the fenced examples in Rust's comments, and all that follows Vitest's guard. */
const OWN_TESTS =
  /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:"""|'''))[ \t]*\S.*)*|^[ \t]*\/\/[/!] ?```[^]*?^[ \t]*\/\/[/!] ?```|import\.meta\.vitest[^]*/gm;

/** The lines of the tests that a file of the product holds in its text. */
export const ownTestLines = (text: string): string[] =>
  (text.match(OWN_TESTS) ?? []).flatMap((block) => block.split('\n').map((line) => line.trim()));

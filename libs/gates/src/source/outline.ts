import { countUpTo } from './lines';

/** A line of code with everything that is indented under it. */
export interface Block {
  /** The line's first character that is not blank. */
  start: number;
  end: number;
  indent: number;
  /** The start of the line, with strings and comments blanked. */
  header: string;
  parent?: Block;
}

const HEADER_LENGTH = 300;
const DEEPEST = 20;
/** At the indentation of a header, these go on with it: the end of its parameters, or a brace on its own line. */
const CONTINUES = /^(?:[)\]{]|\}[,)]|where\b|then$|do$)/;

/** The shape of a file, from its indentation and brackets. That is all the gates need, and any language has it. */
export class Outline {
  private readonly blocks: Block[] = [];
  private readonly closers = new Map<number, number>();

  constructor(code: string) {
    const open: Block[] = [];
    for (const { 0: line, 1: margin = '', index } of code.matchAll(/^([ \t]*)\S.*/gm)) {
      const indent = margin.length;
      const header = line.slice(indent, indent + HEADER_LENGTH).trimEnd();
      if (/^#(?:if|el|end|region|pragma)/.test(header)) continue;
      const outermostEnded = CONTINUES.test(header) ? indent + 1 : indent;
      for (let last; (last = open.at(-1)) && last.indent >= outermostEnded; open.pop()) last.end = index;
      if (open.at(-1)?.indent === indent) continue;
      const block = { start: index + indent, end: code.length, indent, header, parent: open.at(-1) };
      open.push(block);
      this.blocks.push(block);
    }

    const openers: number[] = [];
    for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
      if ('([{'.includes(bracket)) openers.push(index);
      else this.closers.set(openers.pop() ?? -1, index);
    }
  }

  /** The innermost block that holds the offset. */
  blockAt(offset: number): Block | undefined {
    let block = this.blocks[countUpTo(this.blocks, offset, ({ start }) => start) - 1];
    for (let depth = 0; block && block.end <= offset && depth < DEEPEST; depth++) block = block.parent;
    return block;
  }

  /** The blocks around the offset's own, from the inside out. */
  around(offset: number): Block[] {
    const blocks: Block[] = [];
    for (let block = this.blockAt(offset)?.parent; block && blocks.length < DEEPEST; block = block.parent)
      blocks.push(block);
    return blocks;
  }

  closerOf(opener: number): number | undefined {
    return this.closers.get(opener);
  }
}

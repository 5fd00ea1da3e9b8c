import { expect } from 'vitest';
import { runnableBlocksOf } from './pages';
import type { Terminal } from './terminal';

/** What the reader types in place of each of a page's stand-ins, such as TASK. */
type Values = Record<string, string>;

/** Types a page's blocks into a terminal, in their order. */
export class Reader {
  private readonly blocks;
  private position = 0;
  readonly values: Values = {};

  constructor(
    page: string,
    readonly terminal: Terminal,
  ) {
    this.blocks = runnableBlocksOf(page);
  }

  private fill = (script: string) =>
    Object.entries(this.values).reduce((text, [name, value]) => text.replaceAll(name, () => value), script);

  type = (script: string) => this.terminal.run(this.fill(script));

  /** The next block that holds `text`, for the caller to type. Those before it are typed first. */
  reach = async (text: string): Promise<string> => {
    const index = this.blocks.findIndex(({ script }, at) => at >= this.position && script.includes(text));
    if (index < 0) throw new Error(`No further block holds "${text}".`);
    await this.readTo(index);
    return this.blocks[this.position++]!.script;
  };

  through = async (text: string) => this.type(await this.reach(text));

  /** All that is left, so that a block which is added to a page is run without being named here. */
  finish = () => this.readTo(this.blocks.length);

  private async readTo(end: number): Promise<string> {
    let output = '';
    while (this.position < end) {
      const { script, shown } = this.blocks[this.position++]!;
      if (shown === undefined) output += await this.type(script);
      else expect(await this.type(`${script} || true`)).toBe(shown);
    }
    return output;
  }
}

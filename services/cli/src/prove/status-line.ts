import { inert, oneLine } from '@countersign/client/inert';
import { clip } from './layout';

const CLOCK_WIDTH = 12;

/** One line on a terminal's standard error that says what is going on, with a running clock. */
export class StatusLine {
  private text = '';
  private detail = '';
  private readonly started = performance.now();
  private readonly timer = process.stderr.isTTY ? setInterval(() => this.draw(), 1000).unref() : undefined;

  constructor(private readonly options: { piped: 'silent' | 'lines' } = { piped: 'silent' }) {}

  /** `detail` changes too often to be worth a line of a log, so only a terminal gets it. */
  show(text: string, detail = ''): void {
    const line = inert(oneLine(text));
    if (!this.timer && this.options.piped === 'lines' && line !== this.text) process.stderr.write(`${line}\n`);
    if (this.timer && !line) process.stderr.write('\r\x1b[K');
    this.text = line;
    this.detail = detail;
    this.draw();
  }

  close(): void {
    clearInterval(this.timer);
    if (this.timer) process.stderr.write('\r\x1b[K');
  }

  /** The terminal's own wrapping is off for the line, since wide characters would push it onto a second row. */
  private draw(): void {
    if (!this.timer || !this.text) return;
    const seconds = Math.floor((performance.now() - this.started) / 1000);
    const line = `${clip(this.text + this.detail, (process.stderr.columns || 80) - CLOCK_WIDTH)} (${seconds} s)`;
    process.stderr.write(`\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
  }
}

import { equal } from 'node:assert/strict';
import { cli, type CliOptions } from '../../support/cli';

/** Runs the built `countersign`, and answers what it printed. It must succeed. */
export async function command(args: string[], options: CliOptions): Promise<string> {
  const { code, stdout, stderr } = await cli(args, options);
  equal(code, 0, `countersign ${args.join(' ')} failed: ${stdout}${stderr}`);
  return stdout;
}

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from '@countersign/contracts/parse';
import { afterAll, expect, it } from 'vitest';
import { z } from 'zod';
import { withInputFile } from './input-file';

const folder = await mkdtemp(join(tmpdir(), 'countersign-input-'));
afterAll(() => rm(folder, { recursive: true }));

const Fields = z.strictObject({ first: z.string(), value: z.union([z.string(), z.array(z.string())]).nullable() });

/** Reads a file whose second line is `value: ` and then `typed`. */
async function read(typed: string, schema: z.ZodType<{ value: unknown }> = Fields): Promise<unknown> {
  const path = join(folder, 'task.yaml');
  await writeFile(path, `first: &first one\nvalue: ${typed}\n`);
  return withInputFile(path, (given) => parse(schema, given).value);
}

it.each([
  ['"! grep -q secret log"', '! grep -q secret log'],
  ['|\n  ! grep "a #1" log', '! grep "a #1" log\n'],
  ['test ! -e log', 'test ! -e log'],
  ["'Build #12' #why", 'Build #12'],
  ['https://shop.example/#top', 'https://shop.example/#top'],
  ["npm test # it's quick", 'npm test'],
  ['npm test\n#other: field', 'npm test'],
  ['\n#other: field', null],
  ['!!str 007', '007'],
  ['*first', 'one'],
  ['\r  - a\r  - b', ['a', 'b']],
])('reads %j as it is meant', async (typed, value) => {
  expect(await read(typed)).toEqual(value);
});

it.each([
  ['! grep -q secret log', /:2: YAML drops the "!".*in quotes/],
  ['! "./check.sh"', /:2: YAML drops the "!"/],
  ['contains:Build #12 passed', /:2: YAML drops the rest.*in quotes/],
  ['\n  - Closes #12', /:3: YAML drops the rest/],
  ['#12 is fixed', /:2: YAML drops the rest/],
  ['grep "a # b" log', /:2: YAML drops the rest/],
  ['\n  - *.md', /:3: YAML takes \*\.md for an alias.*in quotes/],
  ['contains: ok', /:2: This is not valid YAML.*in quotes/],
  ['"$TOOL" --check', /:2: This is not valid YAML.*in quotes/],
  ['`npm test` passes', /:2: This is not valid YAML.*in quotes/],
  ['a\n---\nvalue: b', /:3: A second document/],
])('refuses %j with the line and the cause', async (typed, message) => {
  await expect(read(typed)).rejects.toThrow(message);
});

it.each(['007', 'true', '\n  Returns: 200'])('asks for quotes when %j stands where text is wanted', async (typed) => {
  await expect(read(typed, z.object({ value: z.string() }))).rejects.toThrow(/:2: value: .*in quotes/);
});

it.each([
  ['```yaml\ntitle: Greet\n```\n', ':1: This is a Markdown fence'],
  ['id: greet\ntitle:\u00a0Greet\npool: gpu\n', ':2: This line has a no-break space'],
  ['// The plan\n{"name":"launch"}\n', ':1: A comment starts with "#"'],
])('names what was pasted along with %j', async (text, message) => {
  const path = join(folder, 'pasted.yaml');
  await writeFile(path, text);
  await expect(withInputFile(path, (given) => given)).rejects.toThrow(message);
});

import { readFileSync, rmSync } from 'node:fs';
import { tempFolder } from '@countersign/verifier/testing/context';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { afterAll, describe, expect, it } from 'vitest';
import { cli } from './support/cli';

const folder = await tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

describe.concurrent('countersign gate, with no server', () => {
  it('prints what the manual shows', async () => {
    const manual = readFileSync(new URL('../docs/work-gate.md', import.meta.url), 'utf8');
    const [, input, stdout] = /```yaml\n(.*?)```.*?\$ countersign gate brief brief.yaml\n(.*?)```/s.exec(manual)!;
    expect(await cli(['gate', 'brief'], { input })).toEqual({ code: 1, stdout, stderr: '' });
  });

  it('summarises a checkout for the structure review', async () => {
    const { url } = await makeRepository(folder, {
      'src/components/Cart.tsx': "\ufeffimport { pool } from '../db/pool';\r\n",
      'src/db/pool.ts': "import pg from 'pg';\n",
      'data.json': '\n'.repeat(5000),
    });
    const { code, stdout } = await cli(['gate', 'structure', '--repo', url, '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { code: 'ui_reaches_database', where: 'src/components/Cart.tsx' },
    ]);
  });

  it('takes the answer of mcp-plan as the input of mcp-review', async () => {
    const { stdout: input } = await cli(['gate', 'mcp-plan', '--json'], { input: 'servers: playwright' });
    expect(await cli(['gate', 'mcp-review'], { input })).toMatchObject({ code: 0, stdout: 'install plan: pass\n' });
  });

  it('names the line of a field that it does not know, and lists those it does', async () => {
    expect((await cli(['gate', 'brief'], { input: 'idea: Paging\nuser: clerks' })).stderr).toContain(
      ':2: user: is not a known field',
    );
    expect((await cli(['gate', 'build-plan', '--fields'])).stdout).toMatch(/^ {2}stop_condition +string +When/m);
  });
});

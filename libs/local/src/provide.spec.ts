import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { provide } from './provide';
import { closedFolder } from './testing/processes';

const tool = { name: 'tool', commands: ['countersign-tool'], source: 'Debian', packages: ['tool-package'] };

function onPath(...scripts) {
  const folders = scripts.map((script) => {
    const folder = join(closedFolder(), 'bin');
    mkdirSync(folder);
    writeFileSync(join(folder, 'countersign-tool'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return folder;
  });
  vi.stubEnv('PATH', folders.join(':'));
  return folders;
}

afterEach(() => vi.unstubAllEnvs());

it("takes the system's first copy that works", async () => {
  const [, working] = onPath('exit 1', 'exit 0');
  expect(await provide({ ...tool, probe: ['--version'] })).toBe(working);
});

it.each([
  ['Debian', /apt-get update && (sudo )?apt-get install -y tool-package$/],
  ['conda-forge', /micromamba create -y -p .* -c conda-forge tool-package$/],
])('names the command when it cannot fetch from %s', async (source, command) => {
  onPath();
  await expect(provide({ ...tool, source })).rejects.toThrow(command);
});

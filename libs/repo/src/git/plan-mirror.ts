import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findLocal, type LocalRepository } from './local-repository';
import { createMirror, Mirror } from './mirror';
import { PartialMirror } from './partial-mirror';

export interface MirrorPlan {
  /** A mirror serves only as long as this stays the same, so a clone that is deepened gets a new one. */
  key: string;
  local?: LocalRepository;
  create(directory: string): Promise<void>;
  open(directory: string, environment: NodeJS.ProcessEnv): Mirror;
}

/** The kind of mirror that the repository at `url` needs. */
export async function planMirror(url: string, objectFormat: string): Promise<MirrorPlan> {
  const local = await findLocal(url);
  const { isPartial = false, shallow = '' } = local ?? {};
  return {
    key: JSON.stringify([objectFormat, url, isPartial, shallow]),
    local,
    async create(directory) {
      await createMirror(directory, objectFormat);
      if (isPartial && shallow) await writeFile(join(directory, 'shallow'), `${shallow}\n`);
    },
    open: (directory, environment) =>
      local?.isPartial
        ? new PartialMirror(directory, url, environment, local)
        : new Mirror(directory, url, environment),
  };
}

import { dirname } from 'node:path';
import { aptCommand, locate, privateCommands, type Program } from '@countersign/local/provide';
import { MissingTool } from '@countersign/proof/inconclusive';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';

/** A server's program on the worker, and what a command needs in order to find it and its clients. */
export interface Installed {
  folder: string;
  command: string;
  path: string[];
  mounts: Mount[];
}

/** The first of the programs that the worker has, be it on PATH, where Debian keeps it, or as `up` unpacked it. */
export function findInstalled(
  { sandbox, settings }: CleanContext,
  service: string,
  ...choices: [Program, ...Program[]]
): Installed {
  const onPath = sandbox.toolchains.env.PATH.split(':');
  for (const program of choices) {
    const folder = locate(program, onPath);
    if (!folder) continue;
    const path = onPath.includes(folder) ? [] : [folder];
    const unpacked = path.filter((each) => each === privateCommands(program)).map(dirname);
    return {
      folder,
      command: program.commands[0],
      path,
      mounts: unpacked.map((each) => ({ source: each, target: each })),
    };
  }
  const [{ commands, packages }] = choices;
  throw new MissingTool(
    `The service ${service} cannot start, since the pool ${settings.pool} has no ${commands[0]}. Its operator must put it on the worker's PATH, or run: ${aptCommand(packages)}`,
  );
}

import { reachServer, wakeServer } from '@countersign/local/background';
import { UsageError } from '../errors';
import { dataFolder, type DataOptions, type Project } from './project';

const START_SECONDS = 120;

/** Starts a local server that a reboot or a crash has ended, without waiting. What fails here is said by `withServer`. */
export async function wakeServerOf({ local }: Project, options: DataOptions): Promise<void> {
  if (local) await wakeServer(dataFolder(options)).catch(() => {});
}

/** The project, once its server is ready. A local one may have come back on another port. */
export async function withServer(project: Project, options: DataOptions, seconds = START_SECONDS): Promise<Project> {
  if (!project.local) return project;
  const { url } = await reachServer(dataFolder(options), seconds).catch((cause: Error) => {
    throw new UsageError(cause.message, { cause });
  });
  return { ...project, url };
}

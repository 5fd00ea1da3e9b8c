// Apart from the schemas, so that the command line and the inspector start without them.

/** It always exists, and holds whatever names no other. */
export const DEFAULT_PROJECT = 'default';

/** Stands in a project's place on events that are about the whole installation. No project can have this name. */
export const INSTALLATION = '_';

/** One team alone never hears of projects, so `default` goes unnamed. */
export const unlessDefault = (project: string | undefined): string | undefined =>
  project === DEFAULT_PROJECT ? undefined : project;

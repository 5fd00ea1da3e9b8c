import { Slug } from '@countersign/contracts/scalars';

/** The projects whose events each orchestrator hears, by its name. */
export type Orchestrators = Map<string, string[]>;

const NAME = /^[a-z0-9][a-z0-9-]{0,39}$/;

/** Reads `NAME=PROJECT` pairs, separated by commas. A name comes again for a further project, and alone is its own project. */
export function parseOrchestrators(text = ''): Orchestrators {
  const orchestrators: Orchestrators = new Map();
  for (const pair of text.split(',').flatMap((item) => item.trim() || [])) {
    const [name = '', project = name, ...more] = pair.split('=');
    if (!NAME.test(name) || more.length > 0 || !Slug.safeParse(project).success) {
      throw new Error(
        `"${pair}" names no orchestrator. Write NAME=PROJECT, where NAME is up to 40 lower-case letters, digits and hyphens.`,
      );
    }
    orchestrators.set(name, [...new Set([...(orchestrators.get(name) ?? []), project])]);
  }
  return orchestrators;
}

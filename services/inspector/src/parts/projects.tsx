import { createContext, type VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { chooseProject, chosenProject } from '../chosen-project';
import { useQuery, useWindow } from '../hooks';

interface Projects {
  /** The reader's. It is empty where they have only one, and then nothing speaks of projects. */
  names: string[];
  chosen?: string;
}

export const ProjectsContext = createContext<Projects>({ names: [] });

export function useProjects(): Projects {
  const chosen = useWindow('storage', chosenProject);
  const all = useQuery('list_projects', {}, { refreshSeconds: 60 }).data?.projects;
  const names = all && all.length > 1 ? all.map(({ name }) => name) : [];
  // Someone else may have signed in, or the reader may have left the project.
  const isGone = all !== undefined && chosen !== undefined && !names.includes(chosen);
  useEffect(() => {
    if (isGone) chooseProject(undefined);
  }, [isGone]);
  return { names, chosen };
}

export function ProjectSwitcher(): VNode | null {
  const { names, chosen = '' } = useContext(ProjectsContext);
  if (names.length === 0) return null;
  return (
    <select
      class="switcher"
      aria-label="Project"
      value={chosen}
      onChange={({ currentTarget }) => chooseProject(currentTarget.value)}
    >
      <option value="">All projects</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

/** Says which project something is in, where the switcher does not. */
export function ProjectTag({ project }: { project: string | undefined }): VNode | null {
  const { names, chosen } = useContext(ProjectsContext);
  if (names.length === 0 || project === undefined || project === chosen) return null;
  return (
    <span class="project" title="Project">
      {project}
    </span>
  );
}

import { describeRoles } from '@countersign/client/projects';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { signOut } from './api';
import { Events } from './events/events';
import { useQuery } from './hooks';
import { cardsOf } from './inbox/cards-of';
import { Inbox } from './inbox/inbox';
import { Overview } from './overview/overview';
import { Alarm } from './parts/alarm';
import { Empty } from './parts/panel';
import { ProjectsContext, ProjectSwitcher, useProjects } from './parts/projects';
import { WithPulse } from './parts/pulse';
import { PlanList } from './plans/plan-list';
import { PlanPage } from './plans/plan-page';
import type { Route } from './route';
import { SECTIONS, useShortcuts } from './shortcuts';
import { TaskList } from './tasks/task-list';
import { TaskPage } from './tasks/task-page';
import { switchTheme } from './theme';

function View({ path, params }: Route): VNode {
  const id = /^\/tasks\/([^/]+)$/.exec(path)?.[1];
  if (id) return <TaskPage key={id} id={id} />;
  if (path === '/') return <Overview params={params} />;
  if (path === '/events') return <Events params={params} />;
  if (path === '/tasks') return <TaskList params={params} />;
  const plan = /^\/plans\/([^/]+)$/.exec(path)?.[1];
  if (plan) return <PlanPage key={plan} name={plan} params={params} />;
  if (path === '/plans') return <PlanList params={params} />;
  if (path === '/inbox') return <Inbox params={params} />;
  return (
    <Empty title="There is no such page">
      <a href="#/">Go to the overview</a>
    </Empty>
  );
}

function Frame({ route }: { route: Route }): VNode {
  const me = useQuery('whoami', {}).data;
  const inbox = useQuery('get_inbox', {}, { refreshSeconds: 30 }).data;
  const waiting = inbox ? cardsOf(inbox).length : 0;
  const [, top = '', id] = route.path.split('/');
  const section = SECTIONS.find(({ path }) => path === `/${top}`);
  useShortcuts();
  useEffect(() => {
    document.title = `${id ?? section?.label ?? 'Not found'} · Countersign`;
  }, [route.path]);

  return (
    <WithPulse>
      <header class="top">
        <a class="brand" href="#/">
          <img src="inspector/icon.svg" alt="" width="22" height="22" />
          Countersign
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map(({ key, label, path }) => (
            <a href={`#${path}`} aria-current={path === section?.path ? 'page' : undefined} title={`g, then ${key}`}>
              {label}
              {path === '/inbox' && waiting > 0 && <span class="count">{`${waiting}${inbox?.more ? '+' : ''}`}</span>}
            </a>
          ))}
        </nav>
        <ProjectSwitcher />
        <Alarm />
        <span class="me" title={me && describeRoles(me)}>
          {me?.name}
        </span>
        <button class="quiet" onClick={switchTheme} aria-label="Switch between light and dark" title="Light or dark">
          <span class="half-moon" />
        </button>
        <button class="quiet" onClick={signOut}>
          Sign out
        </button>
      </header>
      <main>
        <View {...route} />
      </main>
    </WithPulse>
  );
}

/** Another project starts everything afresh, so that no row of the last one stays. */
export function Shell({ route }: { route: Route }): VNode {
  const projects = useProjects();
  return (
    <ProjectsContext.Provider value={projects}>
      <Frame key={projects.chosen ?? ''} route={route} />
    </ProjectsContext.Provider>
  );
}

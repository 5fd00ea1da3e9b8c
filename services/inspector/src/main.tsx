import { render, type VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { currentSession } from './api';
import { useWindow } from './hooks';
import { routeOf } from './route';
import { keepScrollPositions } from './scroll';
import { Shell } from './shell';
import { SignIn } from './sign-in';
import { applyTheme } from './theme';

function App(): VNode {
  const hash = useWindow('hashchange', () => location.hash);
  const session = useWindow('storage', currentSession);
  const route = routeOf(hash);
  // Where a webhook's link led, kept while a sign-in link takes over the address.
  const wanted = useRef('#/');
  if (route.path === '/sign-in')
    return <SignIn link={route.params.get('link')} answer={route.params.get('answer')} next={wanted.current} />;
  wanted.current = hash || '#/';
  return session ? <Shell key={session} route={route} /> : <SignIn next={wanted.current} />;
}

applyTheme();
keepScrollPositions();
render(<App />, document.body.appendChild(document.createElement('div')));

export interface Route {
  path: string;
  params: URLSearchParams;
}

export type ParamChanges = Record<string, string | string[] | undefined>;

export function routeOf(hash: string): Route {
  const [, path, query] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { path: path || '/', params: new URLSearchParams(query) };
}

export function href(path: string, changes: ParamChanges = {}, from?: URLSearchParams): string {
  const params = new URLSearchParams(from);
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of [values ?? []].flat()) if (value) params.append(name, value);
  }
  return params.size > 0 ? `#${path}?${params}` : `#${path}`;
}

/** Every view's state is in its URL, so Back undoes a change and a link shows a colleague the same thing. */
export function changeParams(changes: ParamChanges): void {
  const { path, params } = routeOf(location.hash);
  location.hash = href(path, changes, params);
}

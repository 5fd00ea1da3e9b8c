import type { OperationName } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { routes } from '@countersign/contracts/routes.generated';

export interface HttpRequest {
  method: string;
  path: string;
  body?: string;
}

/** Spreads an operation's input over the path and the query or body of its route. */
export function httpRequestFor(operation: OperationName, input: object): HttpRequest {
  const route = routes[operation];
  if (!route) throw new Problem('E_NOT_FOUND', `${operation} is not an operation of the HTTP API.`);
  const [method, template] = route;
  const rest: Record<string, unknown> = { ...input };
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    const value = rest[field];
    if (!value) throw new Problem('E_VALIDATION', `/${field}: is required`);
    rest[field] = undefined;
    return encodeURIComponent(String(value));
  });
  if (method !== 'GET' && method !== 'DELETE') return { method, path, body: JSON.stringify(rest) };
  const query = new URLSearchParams();
  for (const [field, value] of Object.entries(rest)) {
    for (const item of [value ?? []].flat()) query.append(field, String(item));
  }
  return { method, path: query.size > 0 ? `${path}?${query}` : path };
}

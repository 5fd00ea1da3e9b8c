import { covers, type Host, parseHost, type Target, targetOf } from './hosts';
import { isChained } from './registries';

/** The operator's HTTP proxies, as `http_proxy`, `https_proxy` and `no_proxy` give them. */
export class Proxies {
  private readonly urls: Partial<Record<'http' | 'https', URL>> = {};
  private readonly direct: Host[];

  constructor(variables: Record<string, string>) {
    const read = (name: string): string => variables[name] || variables[name.toUpperCase()] || '';
    const exceptions = read('no_proxy').split(/[\s,]+/);
    this.direct = exceptions.flatMap((entry) => parseHost(entry.replace(/^\*?\./, '')) ?? []);
    for (const scheme of ['http', 'https'] as const) {
      const value = read(`${scheme}_proxy`);
      const url = value.includes('://') ? value : `http://${value}`;
      if (isChained(`${scheme}_proxy`, value) && URL.canParse(url) && !exceptions.includes('*'))
        this.urls[scheme] = new URL(url);
    }
  }

  get targets(): Target[] {
    return Object.values(this.urls).map(targetOf);
  }

  for(target: Target, scheme: 'http' | 'https'): URL | undefined {
    const isDirect = (entry: Host): boolean =>
      covers(entry, target.host.endsWith(`.${entry.host}`) ? { ...target, host: entry.host } : target);
    return this.direct.some(isDirect) ? undefined : this.urls[scheme];
  }
}

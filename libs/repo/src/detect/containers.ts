import { type Server, serverOfImage } from './servers';

/** Variables as a YAML file gives them: a map, or a list of `NAME=VALUE`. */
export function variablesIn(given: unknown): Record<string, string> {
  const pairs = Array.isArray(given)
    ? given.map((line) => /^([^=]*)=(.*)$/s.exec(String(line))?.slice(1) ?? [])
    : Object.entries(given ?? {});
  return Object.fromEntries(
    pairs.flatMap(([name = '', value]: unknown[]) =>
      /^[A-Za-z_]\w*$/.test(String(name)) && typeof (value ?? {}) !== 'object' ? [[name, String(value)]] : [],
    ),
  );
}

/** A service of a CI job or of a Compose file. */
export interface Container {
  /** The name by which its neighbours reach it. */
  host: string;
  image: string;
  ports: string[];
  env: Record<string, string>;
}

/** Some servers, and the variables that lead to them once they all listen on the loopback at their usual ports. */
export interface Surroundings {
  servers: Server[];
  env: Record<string, string>;
}

/** What the images of servers read. Their other variables configure the container alone. */
const NAMES_A_DATABASE = /^(?:POSTGRES|MYSQL|MARIADB)_(?:USER|(?:ROOT_)?PASSWORD|DB|DATABASE)$/;
/** `${NAME:-value}` and `${{ job.services.db.ports[5432] }}` have a value here. Any other expression has none. */
const WITH_DEFAULT = /\$\{\w+:?-([^}]*)\}/g;
const MAPPED_PORT = /\$\{\{\s*job\.services\.[\w-]+\.ports\[['"]?(\d+)['"]?\]\s*\}\}/g;

export function surroundingsOf(containers: Container[], env: Record<string, string>): Surroundings {
  const known = containers.flatMap((container) => {
    const server = serverOfImage(container.image);
    return server ? [{ ...container, server }] : [];
  });

  function onLoopback(name: string, given: string): string {
    let value = given.replace(WITH_DEFAULT, '$1').replace(MAPPED_PORT, '$1');
    for (const { host, ports, server } of known) {
      if (value === host && /HOST|SERVER|ADDR/i.test(name)) return 'localhost';
      value = value.replace(/(?<=:\/\/(?:[^/@]*@)?)[\w.-]+(?=[:/?]|$)(?![^/]*@)/, (found) =>
        found === host ? 'localhost' : found,
      );
      const outer = ports.map((mapping) => /(\d+):\d+(?:\/tcp)?$/.exec(mapping)?.[1]);
      value = value.replace(/(?<=^|:)\d{4,5}(?=[/?]|$)/, (port) => (outer.includes(port) ? `${server.port}` : port));
    }
    return value;
  }

  const own = known.flatMap((each) => Object.entries(each.env).filter(([name]) => NAMES_A_DATABASE.test(name)));
  const values = [...own, ...Object.entries(env)].map(([name, value]) => [name, onLoopback(name, value)] as const);
  return {
    servers: [...new Set(known.map(({ server }) => server))],
    env: Object.fromEntries(values.filter(([, value]) => !value.includes('$'))),
  };
}

import type { Service } from '@countersign/contracts/environment';

/** A server that test suites commonly need. */
export interface Server {
  name: string;
  port: number;
  /** Matches the images and the actions that start it. */
  image: RegExp;
  /** Matches the variables that say where it is. */
  variable: RegExp;
  /** Absent where projects set it up in too many ways for one command to do. */
  service?: Service;
}

const listening = (name: string, port: number, command: string): Pick<Server, 'name' | 'port' | 'service'> => ({
  name,
  port,
  service: { name, command, ready: `: < /dev/tcp/127.0.0.1/${port}` },
});

export const SERVERS: Server[] = [
  {
    name: 'postgres',
    port: 5432,
    image: /postgres|postgis|pgvector/,
    variable: /\b(?:DATABASE_URL|POSTGRES_\w+|PG(?:HOST|USER|DATABASE))\b/,
    service: { name: 'postgres' },
  },
  { name: 'redis', port: 6379, image: /redis|valkey/, variable: /\bREDIS_\w+/, service: { name: 'redis' } },
  {
    ...listening('mongodb', 27017, 'mongod --dbpath "$(mktemp -d)" --bind_ip 127.0.0.1'),
    image: /mongo(?!-express)/,
    variable: /\bMONGO\w+/,
  },
  { ...listening('memcached', 11211, 'memcached -l 127.0.0.1'), image: /memcached/, variable: /\bMEMCACHE\w+/ },
  {
    name: 'mysql',
    port: 3306,
    image: /mysql|mariadb/,
    variable: /\b(?:MYSQL|MARIADB)_\w+/,
    service: { name: 'mysql' },
  },
  { name: 'rabbitmq', port: 5672, image: /rabbitmq/, variable: /\b(?:AMQP|RABBITMQ)_\w+/ },
  { name: 'elasticsearch', port: 9200, image: /elasticsearch|opensearch/, variable: /\bELASTIC\w+/ },
];

export const serverOfImage = (image: string): Server | undefined => SERVERS.find((each) => each.image.test(image));

import { posix } from 'node:path';
import type { FileSummary, Layer } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { isTestPath } from '@countersign/repo/paths/names';
import { entriesOf, error } from './findings';
import { quoted } from './text/public-text';

const packages = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})(?:$|[/.])`);

export const concernOfPackage = {
  database:
    packages(`pg postgres mysql2? sqlite3? better-sqlite3 mongodb mongoose @prisma/client drizzle-orm knex kysely
    typeorm sequelize ioredis redis sqlalchemy psycopg2? asyncpg pymongo database/sql gorm.io`),
  http: packages('express fastify koa hono flask fastapi github.com/gin-gonic/gin'),
  ui: packages('react preact vue svelte solid-js @angular/core tkinter PyQt[56] PySide6'),
};
const SERVER_ONLY = packages('server-only express fastify koa (?:node:)?(?:fs|child_process|net)');

const BROWSER_CODE = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** Frameworks that route by file run these on the server. */
const SERVER_RENDERED = /(?:^|\/)(?:app\/(?:.*\/)?(?:page|layout|route)\.\w+$|app\/routes\/|pages\/api\/)/;

function layerOfPath(path: string): Layer | undefined {
  const directories = new Set(path.split('/').slice(0, -1));
  const isUnder = (...names: string[]): boolean => names.some((name) => directories.has(name));
  if (isUnder('server', 'backend') || /\.server(?:\.\w+)?\/?$/.test(path) || SERVER_RENDERED.test(path))
    return 'server';
  if (/\.(?:[jt]sx|vue|svelte)$/.test(path) || isUnder('components', 'ui')) return 'ui';
  if (isUnder('frontend', 'browser')) return 'client';
  if (isUnder('db', 'database', 'prisma')) return 'database';
  return /^(?:src\/|apps\/)?client\//.test(path) ? 'client' : undefined;
}

type Placed = Pick<FileSummary, 'path' | 'imports' | 'layer'>;

/** A path marks a file as UI or client only in the languages of the browser. */
export function layerOf({ path, layer }: Placed): Layer | undefined {
  if (layer || isTestPath(path)) return layer;
  const guess = layerOfPath(path);
  return (guess === 'ui' || guess === 'client') && !BROWSER_CODE.test(path) ? undefined : guess;
}

const withoutExtension = (path: string): string => path.replace(BROWSER_CODE, '').replace(/\/index$/, '');

/** Finds imports through which code that runs for the user reaches the database or the server. Paths are clean. */
export function crossedBoundaries(files: Placed[], directories: string[] = []): ReviewFinding[] {
  const roots = new Set([...files.map(({ path }) => path), ...directories].map((path) => path.split('/')[0]));
  const known = new Map(files.map((file) => [withoutExtension(file.path), file]));

  function layerOfImport(name: string, from: string): Layer | undefined {
    if (concernOfPackage.database.test(name)) return 'database';
    if (SERVER_ONLY.test(name)) return 'server';
    const relative = name.startsWith('.');
    const aliased = name.replace(/^(?:[@~]\/|[#$])/, '');
    if (!relative && aliased === name && !roots.has(name.split('/')[0])) return undefined;
    const target = withoutExtension(relative ? posix.join(posix.dirname(from), name) : aliased);
    const file = known.get(target) ?? known.get(`src/${target}`);
    // `../db` is a file or a directory, and either way its name tells.
    return (file && layerOf(file)) ?? layerOfPath(`${target}/`);
  }

  return files
    .filter((file) => ['ui', 'client'].includes(layerOf(file) ?? ''))
    .flatMap(({ path, imports }) =>
      entriesOf(imports).flatMap((name) => {
        const layer = layerOfImport(name, path);
        if (layer !== 'database' && layer !== 'server') return [];
        return crossing(layer, path, `It runs for the user, yet imports ${quoted(name)}.`);
      }),
    );
}

export const crossing = (into: 'database' | 'server', path: string, message: string): ReviewFinding =>
  error(
    into === 'database' ? 'ui_reaches_database' : 'client_imports_server',
    path,
    message,
    'Call an API instead, and move what both sides need to a shared module. If it runs on the server, set its layer.',
  );

import { posix } from 'node:path';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';

export type Table = Record<string, unknown>;

/** A build file that has a structure, with the keys that matter in it. Keys are paths with dots. */
export interface Manifest {
  parse(text: string): Table;
  print(table: Table): string;
  /** What describes the product. */
  product: string[];
  /** Tables and lists of dependencies. */
  dependencies: string[];
  /** The settings of checks. */
  checks: string[];
}

const words = (text: string): string[] => text.split(/\s+/);
const json = {
  parse: (text: string): Table => JSON.parse(text),
  print: (table: Table): string => `${JSON.stringify(table, null, 2)}\n`,
};
const toml = { parse: (text: string): Table => parseToml(text), print: stringifyToml };

const MANIFESTS: Record<string, Manifest> = {
  'package.json': {
    ...json,
    product: words(`name version description keywords homepage bugs license author contributors funding repository files
      type main module browser types typesVersions exports imports bin sideEffects engines peerDependenciesMeta`),
    dependencies: words('dependencies devDependencies peerDependencies optionalDependencies'),
    checks: words('jest vitest mocha ava tap c8 nyc eslintConfig eslintIgnore prettier xo standard tsd'),
  },
  'composer.json': {
    ...json,
    product: words('name version description keywords homepage license authors support type bin suggest'),
    dependencies: words('require require-dev'),
    checks: [],
  },
  'pyproject.toml': {
    ...toml,
    product: words(`project.name project.version project.description project.readme project.license project.authors
      project.classifiers project.urls project.scripts project.requires-python tool.poetry.version`),
    dependencies: words(`project.dependencies project.optional-dependencies dependency-groups build-system.requires
      tool.poetry.dependencies tool.poetry.group tool.uv.dev-dependencies`),
    checks: words('pytest coverage tox ruff mypy pyright black isort pylint').map((tool) => `tool.${tool}`),
  },
  'Cargo.toml': {
    ...toml,
    product: words(`package.name package.version package.description package.edition package.rust-version
      workspace.package features`),
    dependencies: words('dependencies dev-dependencies build-dependencies workspace.dependencies target'),
    checks: words('lints workspace.lints test lib.test lib.doctest package.autotests profile.test'),
  },
};

export const manifestOf = (path: string): Manifest | undefined => MANIFESTS[posix.basename(path)];

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const valueAt = (table: unknown, key: string): unknown =>
  key.split('.').reduce((value, part) => (isTable(value) ? value[part] : undefined), table);

/** Undefined when it is malformed, which is left for its own tool to complain of. */
export function readManifest({ parse }: Manifest, text: string): Table | undefined {
  try {
    const table = parse(text);
    return isTable(table) ? table : undefined;
  } catch {
    return undefined;
  }
}

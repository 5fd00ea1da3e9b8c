import { wordSet } from '../text/meaning';

/** One spelling for commands that run the same thing. Arguments count: `npm test -- a` is not `npm test`. */
export const canonical = (command: string): string =>
  command
    .replace(/[^\S\n]+/g, ' ')
    .trim()
    .replace(/^`([^`]*)`$/, '$1')
    .replace(/^\$ | 2>&1$/g, '')
    .replace(/\bnpm (?:run test|t)(?![\w:-])/g, 'npm test')
    .replace(/\b(pnpm|yarn) run (?=(?:test|lint|build|typecheck)\b)/g, '$1 ')
    .replace(/\bpython3? -m pytest\b/g, 'pytest');

export const TOOLS =
  wordSet(`npm npx pnpm yarn bun deno node tsc eslint prettier vitest jest playwright nx turbo pytest python
  python3 tox nox uv poetry ruff mypy go cargo make just cmake ctest bazel mvn gradle dotnet bundle rake rspec rails
  composer php phpunit swift xcodebuild flutter dart mix sbt curl docker kubectl helm terraform bash sh git grep mkdocs
  zig cabal stack lein Rscript julia ruby perl java pwsh ninja meson hatch pdm task mise nix shellcheck`);

/** The programs that a check runs one after another, without what only sets the scene for them. */
export const partsOf = (check: string): string[] =>
  canonical(check)
    .split(/ ?&& ?/)
    .map((part) => part.replace(/^(?:[A-Z_]+=\S* )+/, ''))
    .filter((part) => !/^cd \S+$/.test(part));

/** A link that sets the scene changes what the later ones mean, and any other shell syntax what a pass of the whole does. */
const NO_PLAIN_CHAIN = /(?:^|& ?)(?:cd|pushd|export|source|\.|\w+=\S*) |[|;'"(\n]/;

/** The commands of `a && b`, each of which has passed if the whole has. */
export const linksOf = (command: string): string[] =>
  NO_PLAIN_CHAIN.test(command) ? [command] : command.split(/ ?&& ?/);

export function isCommand(text: string): boolean {
  const [program = '', ...rest] = partsOf(text)[0]?.split(' ') ?? [];
  if (/^(?:it|sure|the|to|through)$/.test(rest[0] ?? '')) return false;
  return TOOLS.has(program) || /^[\w.-]*\/\w/.test(program) || rest.some((word) => /^--?[a-z]/.test(word));
}

export const checkKinds = {
  test: /test|spec|jest|mocha|\btox\b|phpunit/,
  lint: /lint|ruff|clippy|\bvet\b|rubocop|flake8/,
  types: /type-?check|\btsc\b|mypy|pyright/,
  build: /build|compile/,
};
export type CheckKind = keyof typeof checkKinds;

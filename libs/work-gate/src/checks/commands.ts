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

export const checkKinds = {
  test: /test|spec|jest|mocha|\btox\b|phpunit/,
  lint: /lint|ruff|clippy|\bvet\b|rubocop|flake8/,
  types: /type-?check|\btsc\b|mypy|pyright/,
  build: /build|compile/,
};
export type CheckKind = keyof typeof checkKinds;

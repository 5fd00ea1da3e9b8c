import type { ReviewFinding } from '@countersign/contracts/work-gate/report';
import { error } from '../findings';
import { contentWords, isVague, wordSet } from '../text/meaning';
import { quoted } from '../text/public-text';

/** One spelling for commands that run the same thing. Arguments count: `npm test -- a` is not `npm test`. */
export const canonical = (command: string): string =>
  command
    .replace(/[^\S\n]+/g, ' ')
    .trim()
    .replace(/^`([^`]*)`$/, '$1')
    .replace(/\bnpm (?:run test|t)(?![\w:-])/g, 'npm test')
    .replace(/\b(pnpm|yarn) run (?=(?:test|lint|build|typecheck)\b)/g, '$1 ')
    .replace(/\bpython3? -m pytest\b/g, 'pytest');

const TOOLS = wordSet(`npm npx pnpm yarn bun deno node tsc eslint prettier vitest jest playwright nx turbo pytest python
  python3 tox nox uv poetry ruff mypy go cargo make just cmake ctest bazel mvn gradle dotnet bundle rake rspec rails
  composer php phpunit swift xcodebuild flutter dart mix sbt curl docker kubectl helm terraform bash sh git grep mkdocs
  zig cabal stack lein Rscript julia ruby perl java pwsh ninja meson hatch pdm task mise nix shellcheck`);

/** The programs that a check runs one after another, without what only sets the scene for them. */
export const partsOf = (check: string): string[] =>
  canonical(check)
    .split(/ ?&& ?/)
    .map((part) => part.replace(/^(?:[A-Z_]+=\S* )+/, ''))
    .filter((part) => !/^cd \S+$/.test(part));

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

const ALWAYS_SUCCEEDS = /^(?:echo|printf|true|:|exit|sleep|pwd|date|whoami)(?: [^|&;]*)?$/;
const FAILURE_SWALLOWED = /(?:\|\||;) ?(?:true|:|exit 0|echo\b[^|&;]{0,200})$/;

/** Why a text cannot serve as a check, if it cannot. */
export function unfitCheck(check: string, where: string): ReviewFinding[] {
  const command = canonical(check);
  const remedy = 'Name a command that fails when the work is wrong, such as the test command.';
  if (partsOf(command).every((step) => ALWAYS_SUCCEEDS.test(step)) || FAILURE_SWALLOWED.test(command)) {
    return [error('check_cannot_fail', where, `${quoted(check)} succeeds whatever the code does.`, remedy)];
  }
  if (contentWords(command).size === 0 || (isVague(command) && !isCommand(command))) {
    return [error('check_not_runnable', where, `${quoted(check)} is nothing that can be run.`, remedy)];
  }
  return [];
}

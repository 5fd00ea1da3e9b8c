import { Environment } from '@countersign/contracts/environment';
import { redact } from '@countersign/gates/redact';
import type { Hints } from '@countersign/repo/detect/hints';

const URL_PASSWORD = /(?<=:\/\/[^\s:/@]*):[^\s/@]*(?=@)/g;

const hasNoSecret = (text: string): boolean => redact(text) === text;

/** The preset services take any password, so a URL serves without its own. */
function withPlainVariables<Said extends { env: Record<string, string> }>(said: Said): Said {
  const variables = Object.entries(said.env)
    .map(([name, value]) => [name, value.replace(URL_PASSWORD, '').replace('://@', '://')] as const)
    .filter(([name, value]) => hasNoSecret(value) && hasNoSecret(`${name}=${value}`))
    .filter(([name, value]) => Environment.safeParse({ env: { [name]: value } }).success);
  return { ...said, env: Object.fromEntries(variables) };
}

const plainCommands = (commands: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(commands).filter(([, command]) => hasNoSecret(command)));

/** The hints without what a repository may not hold: a credential, or a variable that is the sandbox's own. */
export const registrable = ({ ci, compose, preparations, linters, ...rest }: Hints): Hints => ({
  ...rest,
  ci: ci && withPlainVariables(ci),
  compose: compose && withPlainVariables(compose),
  preparations: plainCommands(preparations),
  linters: plainCommands(linters),
});

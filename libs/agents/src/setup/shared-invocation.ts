import { shellQuote } from '@countersign/local/run';
import { shellLine } from '@countersign/repo/shell/quote';
import type { AgentName } from '../names';
import type { Invocation } from './agent-config';

/**
 * Where `init` says, in a clone's git configuration, how Countersign starts and which agents it checks. No clone or
 * commit carries that, `git clean` leaves it, and all work trees share it.
 */
export const ALIAS_KEY = 'alias.countersign';
export const agentKey = (agent: string): string => `countersign.${agent}`;

/** In a linked work tree git sets GIT_DIR for an alias, which would make every other folder look like that one. */
export const aliasFor = (program: string[], data: string): string =>
  `!unset GIT_DIR GIT_WORK_TREE; export COUNTERSIGN_DATA=${shellQuote(data)}; exec ${shellLine(program)}`;

/** On Windows only these run their hooks in a POSIX shell. */
export const hasPosixShell = (agent: AgentName): boolean =>
  process.platform !== 'win32' || agent === 'claude' || agent === 'copilot';

/** A shell's test for a repository that `init` has set up. A bare one could have come inside a clone, with its alias. */
export const isSetUp = (agent: AgentName): string =>
  // Claude Code runs a hook wherever the agent's shell has gone.
  `${agent === 'claude' ? 'cd "${CLAUDE_PROJECT_DIR:-.}" 2>/dev/null; ' : ''}` +
  `git -c safe.bareRepository=explicit config --local ${agentKey(agent)} >/dev/null 2>&1`;

/** Names nothing of this machine, and its hooks do nothing where `init` has not run. So it can stand in any file. */
export const sharedInvocation = (agent: AgentName): Invocation => ({
  program: ['git', 'countersign'],
  options: [],
  guard: hasPosixShell(agent) ? `${isSetUp(agent)} || exit 0; ` : undefined,
});

/** As in CI, a script of several lines ends at the first that fails. Bash would let the last one speak for all. */
export const failingEarly = (script: string): string => (script.trim().includes('\n') ? `set -e\n${script}` : script);

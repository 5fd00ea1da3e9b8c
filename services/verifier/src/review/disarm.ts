import type { Checkout } from '../workspace/checkouts';

export const DISARMED = '.inert';

const FOR_AGENTS =
  /(?<=^|\/)((AGENTS|CLAUDE|GEMINI|QWEN|SKILL)(\.\w+)?\.md|[^/]*instructions\.md|\.(agents|claude|codex|cursor|cursorrules|gemini|goosehints|opencode|qwen|mcp\.json))(?=\/|$)/gi;

/** Renames what agents take as instructions or settings. Gemini loads a GEMINI.md from beside any file that it reads. */
export async function disarm(checkout: Checkout, paths: string[]): Promise<void> {
  const renamed: Record<string, string> = {};
  const armed = paths.filter((path) => path.search(FOR_AGENTS) >= 0);
  for (const path of armed) renamed[path.replace(FOR_AGENTS, `$&${DISARMED}`)] = (await checkout.read(path)) ?? '';
  for (const path of armed) await checkout.remove(path);
  await checkout.write(renamed);
}

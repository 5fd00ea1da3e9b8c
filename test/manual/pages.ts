import { readdirSync, readFileSync } from 'node:fs';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** The only lines of the manual that test/manual leaves out, each with the reason. */
export const LEFT_OUT = {
  'needs a Docker engine': /\bdocker (compose|build) /,
  'needs a cluster': /^helm install /,
  'is run in a new clone by test/deploy': /^npm (start|install)\b/,
  'is what .ci/run runs': /^npm (test|run (lint|typecheck|test:deploy))(\s|$)/,
  'takes minutes of a whole machine': /^npm run (bench|test:(claims|runners|agents|faults|fleet|soak))\b/,
};

export interface Block {
  script: string;
  /** What a `console` block shows under its command. */
  shown?: string;
}

const isLeftOut = (line: string) => Object.values(LEFT_OUT).some((pattern) => pattern.test(line));

function blocksOf(page: string): Block[] {
  const fenced = readFileSync(page, 'utf8').matchAll(/^( *)```(sh|bash|shell|console)\n([^]*?\n) *```/gm);
  return [...fenced].map(([, indent, language, indented]) => {
    const text = indented!.replace(new RegExp(`^${indent}`, 'gm'), '');
    const [, script = text, shown] = (language === 'console' && /^\$ (.*)\n([^]*)/.exec(text)) || [];
    return { script: script.replace(/\\\n */g, ''), shown };
  });
}

export const linesOf = (page: string) => blocksOf(page).flatMap(({ script }) => script.split('\n'));

export const runnableBlocksOf = (page: string): Block[] =>
  blocksOf(page)
    .map(({ script, shown }) => ({
      script: script.replace(/^.*\n?/gm, (line) => (isLeftOut(line) ? '' : line)),
      shown,
    }))
    .filter(({ script }) => script.trim() !== '');

import { scriptParser } from '@countersign/repo/shell/parse-script';
import { type Pipeline, pipelinesOf, statementsIn } from '@countersign/repo/shell/pipelines';
import { childIn } from '@countersign/repo/syntax/parse';
import { canonical, TOOLS } from './commands';

/** Reviews are synchronous, so the grammar loads with them. Tasks loads them only in a thread that ends when idle. */
export const parseShell = await scriptParser();

interface Link {
  /** As it is written, from its program on. */
  text: string;
  /** It is one program, and changes nothing about the shell in which the later links run. */
  standsAlone: boolean;
}

const SETS_THE_SCENE = /^(?:cd|pushd|source|\.)$/;

/** The links of `a && b && c`. Any other text, such as a sentence, is one link. */
function chainOf(check: string): Link[] {
  const { root: script, text } = parseShell(check);
  const pipelines = statementsIn(script).flatMap(pipelinesOf);
  const isChain = pipelines.every(({ after, negated }, index) => (index === 0 || after === '&&') && !negated);
  if (!isChain || script.hasError || script.children.length !== 1) return [{ text: check, standsAlone: false }];
  const startOf = (pipeline: Pipeline | undefined): number | undefined => pipeline?.stages[0]?.start;
  return pipelines.map((pipeline, index) => {
    const name = childIn(pipeline.stages[0], 'name');
    const written = text.slice(name?.start ?? startOf(pipeline), startOf(pipelines[index + 1]));
    const isProgram = pipeline.stages.length === 1 && pipeline.stages[0]?.type === 'command';
    return {
      text: written.trimEnd().replace(/ ?&&$/, ''),
      standsAlone: isProgram && name?.start === startOf(pipeline) && !SETS_THE_SCENE.test(name?.text ?? ''),
    };
  });
}

/** The programs that a check runs one after another, without what only sets the scene for them. */
export const partsOf = (check: string): string[] =>
  chainOf(canonical(check))
    .map(({ text }) => text)
    .filter((part) => !/^cd \S+$/.test(part));

/** The commands of `a && b`, each of which has passed if the whole has. */
export function linksOf(command: string): string[] {
  const chain = command.includes('&&') ? chainOf(command) : [];
  return chain.length > 0 && chain.every(({ standsAlone }) => standsAlone) ? chain.map(({ text }) => text) : [command];
}

export function isCommand(text: string): boolean {
  const [program = '', ...rest] = partsOf(text)[0]?.split(' ') ?? [];
  if (/^(?:it|sure|the|to|through)$/.test(rest[0] ?? '')) return false;
  return TOOLS.has(program) || /^[\w.-]*\/\w/.test(program) || rest.some((word) => /^--?[a-z]/.test(word));
}

import { longest } from '../compare-code';
import { languageOf } from '../languages';
import { descendants, type Grammar, type SyntaxNode } from '../parse';
import { changedSteps } from './changed-steps';
import { type Dialect, isComment, within } from './dialect';
import { fileExemption, functionExemption, unobserved, type Version } from './exemption';
import { go } from './go';
import { javascript, typescript } from './javascript';
import { python } from './python';
import { type FunctionFile, type NamedFunction, readFunctions } from './read-functions';
import { rust } from './rust';
import { positionsIn } from './positions';
import type { Splice } from './splice';
import type { Shape, Spot } from './spot';

export { applySplices, type Splice } from './splice';

export { withInert } from './with-inert';

/** It only inserts text, behind a constant guard, so that a test must run the code to tell it from its control. */
export interface Breakage {
  splices: Splice[];
  /** Gives the same text but for the guard's constant, which is off, so that it behaves as the claim does. */
  control: Splice[];
  shown: string;
}

export interface Statement {
  spot: Spot;
  /** Its own lines, without those of the statements in it. */
  lines: number[];
  /** The one finer mutant. `was` and `shown` are short, for a message, and `shown` is '' for a removal. */
  mutant?: { splices: Splice[]; was: string; shown: string };
}

/** Its spots and splices are into `after`. */
export interface ChangedFunction {
  /** Qualified for a message, such as `Cart.total`. */
  name: string;
  /** Counted from 1. */
  line: number;
  isNew: boolean;
  /** Why it asks for no witness, if it does not. */
  exempt?: string;
  /** Its first statement that has an effect, or its expression body. Absent when it is empty. */
  entry?: Spot;
  /** New or changed ones, nested ones too, in order. Logging and other platforms' branches are left out. */
  statements: Statement[];
  /** Makes it throw, with COUNTERSIGN_REACHED in the message, as soon as it is called. */
  trap: Breakage;
  /** Does the same only when one of its statements is reached. */
  lineTraps: Breakage;
  /** Runs the base's body. Absent when that is the same, or would fail for want of a parameter or another name. */
  putBack?: Breakage;
  /** Each makes it return an unlikely constant of its type, or at once. `shapes` are what it was seen to give. */
  constants(shapes: Shape[]): Breakage[];
}

export interface ChangedCode {
  functions: ChangedFunction[];
  /** Functions of the base that are gone, and not moved or renamed. Their spots and splices are into `before`. */
  removed: Pick<ChangedFunction, 'name' | 'line' | 'entry' | 'trap'>[];
  /** It differs outside its functions in more than imports, exports and declarations that were added or removed. */
  changesOutside: boolean;
}

const dialects: Partial<Record<Grammar, Dialect>> = { javascript, typescript, tsx: typescript, python, go, rust };

/**
 * Finds the functions of a file that are new or changed, and ways to break each. An absent file is '', and `elsewhere`
 * holds the base's versions of the other changed files. The answer is undefined for a file that cannot be read as code.
 */
export async function changedCode(
  path: string,
  before: string,
  after: string,
  elsewhere: string[] = [],
  elsewhereAfter: string[] = [],
): Promise<ChangedCode | undefined> {
  const language = languageOf(path);
  const dialect = language && dialects[language.grammar];
  if (!dialect || Math.max(before.length, after.length) > longest) return undefined;
  const base = await readFunctions(language, dialect, before);
  const file = await readFunctions(language, dialect, after);
  if (base.root.hasError || file.root.hasError) return undefined;

  const earlier = pairUp(base.functions, file.functions);
  const changed = file.functions.filter((now) => !isSame(earlier.get(now), now));
  // A function that is still there as it was has been copied, and not moved.
  const origins = base.functions.filter(
    (old) => !file.functions.some((now) => earlier.get(now) === old && isSame(old, now)),
  );
  if (changed.some((now) => !earlier.has(now)))
    for (const text of elsewhere.filter(({ length }) => length <= longest))
      origins.push(...(await readFunctions(language, dialect, text)).functions);

  const wholeFile = fileExemption(path, base.root, file.root);
  const lost = lostNames(base, file);
  const [was, is] = [positionsIn(before, base.root.text), positionsIn(after, file.root.text)];
  const breakage = (splices: Splice[], shown = '', at = is): Breakage => ({
    splices: at.place(splices),
    control: [],
    shown,
  });
  const functions = changed.map((definition) => {
    const previous = earlier.get(definition);
    const now = { file, definition };
    const old = previous && { file: base, definition: previous };
    const moved = !old && origins.some((origin) => isSame(origin, definition));
    const exempt = wholeFile ?? functionExemption(now, old) ?? (moved ? 'it was only renamed or moved' : undefined);
    const trap = dialect.trap(definition);
    const [first] = file.stepsIn(definition.body);
    const entry = is.spotOf(first ?? definition.body);
    const putBack = previous && fits(dialect, previous, definition, lost) && dialect.putBack(definition, previous);
    return {
      name: definition.name,
      line: definition.source.slice(0, definition.node.start).split('\n').length,
      isNew: !old,
      ...(exempt && { exempt }),
      entry,
      statements: [{ spot: entry, lines: [entry.line] }],
      trap: breakage([trap]),
      lineTraps: breakage((old && lineTraps(old, now)) ?? [trap]),
      ...(putBack && { putBack: breakage([putBack]) }),
      constants: () => dialect.constants(definition).map((constant) => breakage([constant], constant.shown)),
    };
  });

  const successors = [...changed];
  for (const text of elsewhereAfter) successors.push(...(await readFunctions(language, dialect, text)).functions);
  const paired = new Set(earlier.values());
  const removed = base.functions
    .filter((old) => !paired.has(old) && !successors.some((now) => isSame(old, now)))
    .map((old) => ({ name: old.name, line: was.lineAt(old.node.start), trap: breakage([dialect.trap(old)], '', was) }));
  return { functions, removed, changesOutside: base.spell(base.root) !== file.spell(file.root) };
}

const isSame = (old: NamedFunction | undefined, now: NamedFunction): boolean =>
  old?.spelling === now.spelling && old.head === now.head;

/** Several functions can have one name, as a getter and its setter do, so the most alike are paired first. */
function pairUp(olds: NamedFunction[], news: NamedFunction[]): Map<NamedFunction, NamedFunction> {
  const pairs = new Map<NamedFunction, NamedFunction>();
  const left = [...olds];
  const tests: (typeof isSame)[] = [isSame, (old, now) => old?.head === now.head, () => true];
  for (const alike of tests)
    for (const now of news.toReversed().filter((candidate) => !pairs.has(candidate))) {
      const at = left.findLastIndex((old) => old.name === now.name && alike(old, now));
      for (const old of at < 0 ? [] : left.splice(at, 1)) pairs.set(now, old);
    }
  return pairs;
}

/** Undefined when only the function's own trap is sure to be reached with the change. */
function lineTraps(old: Version, { file, definition }: Version): Splice[] | undefined {
  const { dialect } = file;
  const { body, source, head } = definition;
  const outsideSteps = (side: FunctionFile, node: SyntaxNode): string =>
    side.spell(node, (inner) => dialect.isStep(inner));
  if (head !== old.definition.head || outsideSteps(file, body) !== outsideSteps(old.file, old.definition.body))
    return undefined;

  const trapAt = (step: SyntaxNode | undefined): Splice | undefined =>
    step && step !== body ? (dialect.trapBefore(step, source) ?? trapAt(file.stepsIn(step)[0])) : undefined;
  const steps = changedSteps({ file: old.file, node: old.definition.body }, { file, node: body }, unobserved(dialect));
  const traps = steps.map(trapAt);
  if (!traps.length || !traps.every((trap) => trap !== undefined)) return undefined;
  return [...new Map(traps.map((trap) => [trap.start, trap])).values()];
}

/** The names that the base declared or imported outside its functions, and that the file no longer has. */
function lostNames(base: FunctionFile, file: FunctionFile): Set<string> {
  const closed = new Set(base.functions.map(({ body }) => body));
  const wordsOf = (nodes: SyntaxNode[]): string[] =>
    nodes
      .filter((node) => !node.children.length && !isComment(node) && node.named)
      .flatMap(({ text }) => text.match(/[\w$]+/g) ?? []);
  const present = new Set(wordsOf(descendants(file.root)));
  const outside = within(base.root, (node) => closed.has(node) || node.field === 'parameters' || isComment(node));
  return new Set(wordsOf(outside).filter((word) => !present.has(word)));
}

/** A test that fails because the old body lacks a name has shown nothing about the change. */
function fits(dialect: Dialect, old: NamedFunction, now: NamedFunction, lost: Set<string>): boolean {
  const provided = dialect.provides(now.node);
  return (
    old.spelling !== now.spelling &&
    dialect.provides(old.node).every((need) => provided.includes(need)) &&
    !descendants(old.body).some(({ type, text }) => type.includes('identifier') && lost.has(text))
  );
}

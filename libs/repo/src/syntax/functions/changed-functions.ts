import { longest } from '../compare-code';
import type { Language } from '../language';
import { languageOf } from '../languages';
import type { Grammar } from '../parse';
import { changesOutside } from './changes-outside';
import type { Dialect } from './dialect';
import { fileExemption, functionExemption, type Version } from './exemption';
import { go } from './go';
import { javascript, typescript } from './javascript';
import { oldBodyFits } from './old-body-fits';
import { type Positions, positionsIn } from './positions';
import { python } from './python';
import { type NamedFunction, readFunctions } from './read-functions';
import { rust } from './rust';
import type { Splice } from './splice';
import type { Shape, Spot } from './spot';
import { changesIn, entryOf, type Statement, statementsAt, trapsAt } from './statements';

export type { Statement };
export { applySplices, type Splice } from './splice';

export { withInert } from './with-inert';

/** It only inserts text, behind a constant guard, so that a test must run the code to tell it from its control. */
export interface Breakage {
  splices: Splice[];
  /** Gives the same text but for the guard's constant, which is off, so that it behaves as the claim does. */
  control: Splice[];
  shown: string;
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
  /**
   * Makes values, tables, top-level statements and what imported names stand for as the base has them, and keeps the
   * claim's functions and new names. It is into `after`, and empty when none of those changed.
   */
  outside: Splice[];
}

const dialects: Partial<Record<Grammar, Dialect>> = { javascript, typescript, tsx: typescript, python, go, rust };

/**
 * Finds the functions of a file that are new, changed or gone, and ways to break each. An absent file is ''. `elsewhere`
 * holds the base's versions of other changed files and `elsewhereAfter` the claim's, from and to which a function may
 * have moved. The answer is undefined for a file that cannot be read as code.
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
  const paired = new Set(earlier.values());
  const changed = file.functions.filter((now) => !isSame(earlier.get(now), now));
  const gone = base.functions.filter((old) => !paired.has(old));
  // A function that is still there as it was has been copied, and not moved.
  const left = [...gone, ...changed.flatMap((now) => earlier.get(now) ?? [])];
  const origins = await textsOf(left, changed.some((now) => !earlier.has(now)) ? elsewhere : [], language, dialect);
  const successors = await textsOf(changed, gone.length > 0 ? elsewhereAfter : [], language, dialect);

  const wholeFile = fileExemption(path, base.root, file.root);
  const fits = oldBodyFits(base, file, earlier);
  const [was, is] = [positionsIn(before, base.root.text), positionsIn(after, file.root.text)];

  const functions = changed.map((definition): ChangedFunction => {
    const previous = earlier.get(definition);
    const now = { file, definition };
    const old = previous && { file: base, definition: previous };
    const moved = !old && origins.has(textOf(definition));
    const exempt = wholeFile ?? functionExemption(now, old) ?? (moved ? 'it was only renamed or moved' : undefined);
    const changes = changesIn(now, old);
    const putBack =
      previous && fits(previous, definition)
        ? guarded(dialect, is, 'its body on the base', (guard) => dialect.putBack(definition, previous, guard))
        : undefined;
    return {
      ...outlineOf(now, is),
      isNew: !old,
      ...(exempt && { exempt }),
      statements: statementsAt(changes, now, base, is),
      lineTraps: guarded(dialect, is, dialect.fail.statement, (guard) => trapsAt(changes, now, guard)),
      ...(putBack?.splices.length && { putBack }),
      constants: (shapes) =>
        dialect
          .constants(definition, shapes)
          .map((constant) =>
            guarded(dialect, is, constant.shown, (guard) => [
              ...(dialect.leaveAt(definition.body, constant, guard, definition.source) ?? []),
              ...(constant.imports ? [constant.imports] : []),
              ...((constant.breaksTypes && dialect.uncheck?.(definition.source)) || []),
            ]),
          ),
    };
  });

  const removed = (fileExemption(path, base.root, base.root) ? [] : gone)
    .map((definition) => ({ file: base, definition }))
    .filter((old) => !successors.has(textOf(old.definition)) && !functionExemption(old, undefined))
    .map((old) => outlineOf(old, was));
  return { functions, removed, outside: is.place(changesOutside(base, file)) };
}

function guarded(
  { guard }: Dialect,
  positions: Positions,
  shown: string,
  write: (guard: string) => Splice[] | undefined,
): Breakage {
  return { splices: positions.place(write(guard.on) ?? []), control: positions.place(write(guard.off) ?? []), shown };
}

function outlineOf(version: Version, positions: Positions): ChangedCode['removed'][number] {
  const { dialect } = version.file;
  const { name, node, body, source } = version.definition;
  const entry = entryOf(version);
  return {
    name,
    line: positions.lineAt(node.start),
    ...(entry && { entry: positions.spotOf(entry) }),
    trap: guarded(dialect, positions, dialect.fail.statement, (guard) =>
      dialect.leaveAt(body, dialect.fail, guard, source),
    ),
  };
}

const textOf = ({ head, spelling }: NamedFunction): string => `${head}\0\0${spelling}`;

/** What identifies each of these functions, and each in the other files, under any name. */
async function textsOf(
  functions: NamedFunction[],
  files: string[],
  language: Language,
  dialect: Dialect,
): Promise<Set<string>> {
  const texts = new Set(functions.map(textOf));
  for (const source of files.filter(({ length }) => length <= longest))
    for (const found of (await readFunctions(language, dialect, source)).functions) texts.add(textOf(found));
  return texts;
}

const isSame = (old: NamedFunction | undefined, now: NamedFunction): boolean =>
  old?.spelling === now.spelling && old.head === now.head;

/** Several functions can have one name, as a getter and its setter do, so the most alike are paired first. */
function pairUp(olds: NamedFunction[], news: NamedFunction[]): Map<NamedFunction, NamedFunction> {
  const pairs = new Map<NamedFunction, NamedFunction>();
  const byName = new Map(olds.map(({ name }): [string, NamedFunction[]] => [name, []]));
  for (const old of olds) byName.get(old.name)?.push(old);
  const tests: (typeof isSame)[] = [isSame, (old, now) => old?.head === now.head, () => true];
  for (const alike of tests)
    for (const now of news.toReversed().filter((candidate) => !pairs.has(candidate))) {
      const left = byName.get(now.name) ?? [];
      const at = left.findLastIndex((old) => alike(old, now));
      for (const old of at < 0 ? [] : left.splice(at, 1)) pairs.set(now, old);
    }
  return pairs;
}

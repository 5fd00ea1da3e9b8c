import { parsedExpectationsOf } from '@countersign/contracts/step';
import { extname } from 'node:path/posix';
import { keyOf } from '@countersign/gates/change';
import { Source } from '@countersign/gates/source/source';
import { namesOf, type TestCase, testCases } from '@countersign/gates/tests/test-cases';
import type { ChangedFile } from '@countersign/repo/changed-file';
import { isRetyped } from '@countersign/repo/paths/differences';
import { isWorthReading, Layout } from '@countersign/repo/paths/layout';
import { namedFiles } from '@countersign/repo/paths/named-files';
import { isOnlyForTests } from '@countersign/repo/paths/names';
import { compareCode } from '@countersign/repo/syntax/compare-code';
import { changedCode } from '@countersign/repo/syntax/functions/changed-functions';
import { splitRustTests } from '@countersign/repo/syntax/rust-tests';
import { type Change, type Edit, needsCheckout, type ReadyStep, stepsBefore } from './brief';

/** Git's mode of each file, by path. Only a submodule's has a `repository`. */
type Tree = ReadonlyMap<string, { mode: string; bytes?: number; repository?: string }>;

interface Commit {
  commit: string;
  tree: Tree;
}

/** No budget lasts for the functions of more files than this. */
const MOST_PARSED = 200;
const MOST_ORIGINS = 10;

function writtenTests(before: Source, after: Source): Edit['writtenTests'] {
  const wording = ({ text }: Source, { start, end }: TestCase): string => keyOf(text.slice(start, end));
  const [names, old] = [namesOf(testCases(before)), new Set(testCases(before).map((test) => wording(before, test)))];
  return testCases(after)
    .filter((test) => !old.has(wording(after, test)))
    .map(({ name, start }) => ({ name, line: after.lines.numberAt(start), isNew: !names.has(name) }));
}

export async function editsOf(files: ChangedFile[], base: Tree, head: Tree): Promise<Map<string, Edit>> {
  const edits = new Map<string, Edit>();
  async function add(path: string, before: string, after: string, twin?: string): Promise<void> {
    const [old = '', now = ''] = [before, after].map((text) =>
      path.endsWith('.rs') ? splitRustTests(text).code : text,
    );
    // A link's target is not among the texts, and a file that moves is another module.
    const isLink = [base, head].some((tree) => tree.get(path)?.mode === '120000');
    const [one, other] = [base.get(path), head.get(path)];
    edits.set(path, {
      before: base.has(path) ? before : undefined,
      after: head.has(path) ? after : undefined,
      behaviour: isLink || twin ? 'different' : await compareCode(path, old, now),
      declaresTests: testCases(new Source(path, base.has(path) ? old : now)).length > 0,
      writtenTests: writtenTests(new Source(path, before), new Source(path, after)),
      twin,
      inSubmodule: (head.get(path) ?? base.get(path))?.repository !== undefined,
      retyped: isLink || (one && other && isRetyped(one, other)),
    });
  }
  for (const { path, old_path, before, after } of files) {
    if (old_path) await add(old_path, before, '', path);
    await add(path, old_path ? '' : before, after, old_path);
  }
  // A submodule's functions have their tests there, so the repository's are asked for no witness to each.
  const own = files.filter(({ path }) => !edits.get(path)?.inSubmodule);
  for (const { path, before, after } of own.slice(0, MOST_PARSED)) {
    const edit = edits.get(path);
    if (edit?.behaviour !== 'different' || isOnlyForTests(path)) continue;
    // A function that moves leaves a file that loses more than it gains, for one that does the opposite.
    const textsOf = (side: 'before' | 'after', other: 'before' | 'after'): string[] =>
      files
        .filter((file) => file.path !== path && extname(file.path) === extname(path))
        .filter((file) => file[side].length > file[other].length)
        .slice(0, MOST_ORIGINS)
        .map((file) => file[side]);
    edit.code = await changedCode(path, before, after, textsOf('before', 'after'), textsOf('after', 'before'));
  }
  return edits;
}

/** `texts` are those of the base's files that are worth reading. A layout is worked out when it is first needed. */
export function changeOf(
  edits: Change['edits'],
  { base, claim, checkout }: { base: Commit; claim: Commit } & Pick<Change, 'checkout'>,
  texts: ReadonlyMap<string, string>,
): Change {
  const claimed = new Map(texts);
  for (const [path, { after }] of edits) {
    if (after !== undefined && isWorthReading(path)) claimed.set(path, after);
    else claimed.delete(path);
  }
  const side = ({ commit, tree }: Commit, own: ReadonlyMap<string, string>): Change['base'] => {
    let layout: Layout | undefined;
    return {
      commit,
      get layout() {
        return (layout ??= new Layout(new Set(tree.keys()), own));
      },
    };
  };
  return { base: side(base, texts), claim: side(claim, claimed), edits, checkout };
}

/** Gives each step in a checkout the files that it names, with all that runs before it. */
export function withNamedFiles(steps: ReadyStep[], change: Change, setup = ''): Promise<ReadyStep[]> {
  const withNamed = async (step: ReadyStep): Promise<ReadyStep> => {
    const commands = [...stepsBefore(step, steps), step].filter(({ paths }) => !paths).map(({ command }) => command);
    const { files, texts } = change.base.layout;
    const laid = Object.entries(step.files ?? {});
    const base =
      laid.length > 0
        ? new Layout(new Set([...files, ...laid.map(([path]) => path)]), new Map([...texts, ...laid]))
        : change.base.layout;
    const named = await namedFiles(commands, setup, base, change.claim.layout);
    const expectsOutput = parsedExpectationsOf(step).some(({ kind }) => kind !== 'status_code');
    return { ...step, named: { ...named, checksOutput: named.checksOutput || expectsOutput } };
  };
  return Promise.all(steps.map((step) => (needsCheckout(step) ? withNamed(step) : step)));
}

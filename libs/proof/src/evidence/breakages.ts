import { applySplices, type Breakage, type Splice } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { Coverage } from './coverage';
import type { Mutant } from './step-mutants';
import type { Patch } from './patched-runs';
import type { Subject } from './subjects';

export type Broken = [subject: Subject, breakage: Pick<Breakage, 'splices' | 'control'>];

/** Makes mutants out of the ways to break some functions. */
export class Breakages {
  private control: Patch | undefined;

  constructor(
    private readonly change: Change,
    private readonly side: 'before' | 'after',
    private readonly subjects: Subject[],
    private readonly coverage: Coverage,
  ) {}

  /** What a check of a function has to notice: that it was put back, or else one of the constants of its type. */
  telling({ path, entries, parsed }: Subject): Breakage[] {
    return parsed?.putBack ? [parsed.putBack] : (parsed?.constants?.(this.coverage.shapes(path, entries)) ?? []);
  }

  /** All mutants share a control that touches every function, so that it is run once. */
  mutant(...broken: Broken[]): Mutant {
    const controlOf = (subject: Subject): Splice[] => (this.telling(subject)[0] ?? subject.parsed?.trap)?.control ?? [];
    this.control ??= this.patch(this.subjects.map((subject) => [subject, controlOf(subject)]));
    return {
      patch: this.patch(broken.map(([subject, { splices }]) => [subject, splices])),
      controls: [this.control, this.patch(broken.map(([subject, { control }]) => [subject, control]))],
    };
  }

  private patch(edits: [Subject, Splice[]][]): Patch {
    const paths = [...new Set(edits.flatMap(([{ path }, splices]) => (splices.length > 0 ? path : [])))];
    const splicesIn = (path: string): Splice[] =>
      edits.flatMap(([subject, splices]) => (subject.path === path ? splices : []));
    return Object.fromEntries(
      paths.map((path) => [path, applySplices(this.change.edits.get(path)?.[this.side] ?? '', splicesIn(path))]),
    );
  }
}

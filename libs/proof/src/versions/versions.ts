import type { Classifier } from '@countersign/repo/paths/classify';
import type { Role } from '@countersign/repo/paths/roles';
import { splitRustTests } from '@countersign/repo/syntax/rust-tests';
import type { Change } from '../brief';
import { mixBuildFile } from './build-files';
import { compose, type Content, type Side, type Version } from './version';

type Owner = 'claim' | 'assigner' | 'in doubt';

const OWNERS: Record<Role, Owner> = {
  code: 'claim',
  inspected: 'claim',
  dependencies: 'claim',
  test: 'assigner',
  harness: 'assigner',
  script: 'assigner',
  build: 'assigner',
  settings: 'assigner',
  ci: 'assigner',
  protected: 'assigner',
  doubt: 'in doubt',
};

/** What says whether a test passes, as opposed to how it is built and started. */
const STATES_EXPECTATIONS: Role[] = ['test', 'harness', 'protected'];

/** Which side a file that is not the claim's code is taken from. */
type SideOf = (path: string, role: Role) => Side;

/**
 * Puts versions together from the code of one side and the other files of either.
 *
 * |            | code  | tests, harness, protected | build, settings, scripts, in doubt |
 * | ---------- | ----- | ------------------------- | ---------------------------------- |
 * | `guarded`  | claim | base                      | base                               |
 * | `lenient`  | claim | base                      | claim                              |
 * | `reversed` | base  | claim                     | claim                              |
 */
export class Versions {
  private readonly made = new Map<string, Version>();
  private readonly byRoles = new Map<string, string[]>();

  constructor(
    readonly change: Change,
    readonly classifier: Classifier,
  ) {}

  roleOf(path: string): Role {
    return this.classifier.roleOf(path);
  }

  /** The changed paths that have one of these roles. */
  changed(...roles: Role[]): string[] {
    const paths =
      this.byRoles.get(roles.join()) ??
      [...this.change.edits.keys()].filter((path) => roles.includes(this.roleOf(path)));
    this.byRoles.set(roles.join(), paths);
    return paths;
  }

  get addedTests(): string[] {
    return this.changed('test').filter((path) => !this.change.base.layout.files.has(path));
  }

  /** The claim's code under the base's other files, but for those in `taken`. This one decides. */
  guarded(taken: string[] = []): Version {
    const title = "the claim's code under the base's tests";
    return this.mix(title, 'claim', (path) => (taken.includes(path) ? 'claim' : 'base'), taken);
  }

  /** The base, but for the claim's files in `taken`. */
  base(taken: string[] = []): Version {
    return this.mix(
      "the base with the claim's new tests",
      'base',
      (path) => (taken.includes(path) ? 'claim' : 'base'),
      taken,
    );
  }

  /**
   * The base's code under the claim's other files. What passes here does not owe that to the claim's code, which
   * includes code in doubt that lies among the product.
   */
  reversed(): Version {
    const mayBeProduct = (path: string): boolean =>
      this.change.claim.layout.isCode(path) && this.classifier.natureOf(path) === 'code';
    const sideOf: SideOf = (path, role) => (role === 'doubt' && mayBeProduct(path) ? 'base' : 'claim');
    return this.mix("the base's code under the claim's tests", 'base', sideOf);
  }

  /** The claim, but for the base's tests. */
  lenient(): Version {
    const sideOf: SideOf = (_, role) => (STATES_EXPECTATIONS.includes(role) ? 'base' : 'claim');
    return this.mix("the claim under the base's tests", 'claim', sideOf);
  }

  /** The claim, or else the guarded version, with nothing in these files. */
  emptied(paths: string[], { isClaim } = this.guarded()): Version {
    const contentOf = (path: string): Content =>
      paths.includes(path) ? { text: '' } : isClaim ? 'claim' : this.contentOf(path, 'claim', () => 'base');
    return compose(this.change, 'the claim with its changed code taken out', 'claim', contentOf);
  }

  /** The changed paths in which a version differs from the claim. */
  differences({ commit, overlays }: Version): string[] {
    const laid = overlays.map(({ path }) => path);
    if (commit === this.change.claim.commit) return laid;
    const asClaimed = overlays.filter((each) => 'from' in each).map(({ path }) => path);
    return [...this.change.edits.keys()].filter((path) => !asClaimed.includes(path));
  }

  private mix(title: string, code: Side, sideOf: SideOf, taken: string[] = []): Version {
    const name = JSON.stringify([title, taken]);
    const version =
      this.made.get(name) ?? compose(this.change, title, code, (path) => this.contentOf(path, code, sideOf));
    this.made.set(name, version);
    return version;
  }

  private contentOf(path: string, code: Side, sideOf: SideOf): Content {
    const role = this.roleOf(path);
    const textOn = (side: Side, at = path): string | undefined =>
      this.change.edits.get(at)?.[side === 'base' ? 'before' : 'after'];
    const [frame, donor] = [textOn(sideOf(path, role)), textOn(code)];

    if (role === 'build' && sideOf(path, role) !== code && frame && donor) {
      const exists = (file: string): boolean => {
        const isCode = !this.change.edits.has(file) || OWNERS[this.roleOf(file)] === 'claim';
        return this.change[isCode ? code : sideOf(file, this.roleOf(file))].layout.files.has(file);
      };
      const isListed = (file: string): boolean =>
        [this.change.base, this.change.claim].some(({ layout }) => layout.files.has(file) && layout.isCode(file));
      return { text: mixBuildFile(path, frame, donor, { exists, isListed }) };
    }
    if (OWNERS[role] !== 'claim') return sideOf(path, role);
    if (role !== 'code' || !path.endsWith('.rs') || donor === undefined) return code;

    // Rust keeps a file's tests inside it.
    const testsSide = sideOf(path, 'test');
    const withTests = textOn(testsSide) ?? textOn(testsSide, this.change.edits.get(path)?.twin) ?? '';
    const [own, other] = [splitRustTests(donor), splitRustTests(withTests)];
    if (own.tests.trim() === other.tests.trim()) return code;
    return { text: own.code.trim() === other.code.trim() ? withTests : `${own.code.trimEnd()}\n${other.tests}\n` };
  }
}

import { posix } from 'node:path';
import { hasBehaviour, productAreas } from './areas';
import { moduleOf, reach } from './imports';
import type { Layout } from './layout';
import { isInTestFolder, isOnlyForTests, isTestPath } from './names';

/** Doctests and Vitest's in-source tests make a runner report a file of the product. */
const TESTS_ITSELF = /import\.meta\.vitest|^\s*>>> /m;
const LOADS_TEST_TOOL =
  /^\s*(?:import|from) (?:pytest|unittest)\b|(?:from |require\()['"](?:vitest|chai|node:test|(?:node:)?assert(?:\/strict)?|@jest\/globals)['"]/m;
const HELPER_NAME =
  /(?:^|[/._-])(?:helpers?|support|assert(?:s|ions?)?|matchers?|expected|testing|fixtures?|factor(?:y|ies)|(?:test|mock|fake|stub)(?:s|utils?|helpers?|data)?)(?:\/|\.\w+$)/i;
/** In these languages nothing is used without an import, so code that only tests import is used by nothing else. */
const IMPORTS_ALL = /\.(?:[cm]?[jt]sx?|py|rb|php)$/;
/** Go's tests use what lies beside them without an import, and so do the source sets of a Java project. */
const SERVES_UNIMPORTED =
  /(?:^|\/)test(?:ing|utils?|helpers?)\.go$|(?:^|\/)src\/(?!main\/|\w+Main\/)\w+\/(?:java|kotlin)\//;

const nameOf = (path: string): string => posix.basename(path.endsWith('.go') ? path.slice(0, -3) : moduleOf(path));

/** Python loads it on the way to any module of its package. */
const isPackageIndex = (path: string): boolean => path.endsWith('__init__.py');

/** What a test is named for: `rates`, of `test_rates.py` and `rates.spec.ts`. */
const subjectOf = (test: string): string => nameOf(test).replace(/^test[_-]|[._-](?:test|spec)$|Tests?$/, '');

/** Which of a layout's code is the product, which is tests, and what each of them uses. */
export class Usage {
  /** The files from which a runner reported tests. */
  readonly reported: Set<string>;
  /** Those, and the code that only tests can be. */
  readonly tests: Set<string>;
  /** The code that tests load, directly or through other code. */
  readonly reached: Set<string>;
  /** Entry points, and code that has a test of its own. */
  readonly subjects: Set<string>;
  /** The top folders in which the product lies. */
  readonly areas: Set<string>;
  readonly product: Set<string>;
  /** The tests, and the code that serves only them. */
  readonly testSide: Set<string>;
  private readonly importers = new Map<string, string[]>();
  private readonly testFolders: Set<string>;

  constructor(
    readonly layout: Layout,
    units: ReadonlySet<string>,
  ) {
    const { code } = layout;
    const importsOf = (path: string): string[] => layout.importsOf(path);
    for (const importer of code) {
      for (const path of importsOf(importer))
        if (!this.importers.get(path)?.push(importer)) this.importers.set(path, [importer]);
    }
    // A linter that runs as a plugin of the runner reports the product's files as well.
    const isOnlyTests = (path: string): boolean => !this.importers.has(path) && !TESTS_ITSELF.test(layout.textOf(path));
    this.reported = new Set(
      code.filter((path) => units.has(path) && (isOnlyTests(path) || (isTestPath(path) && !this.hasOwnTest(path)))),
    );
    this.tests = new Set(
      code.filter(
        (path) =>
          this.reported.has(path) ||
          isOnlyForTests(path) ||
          layout.rustTestModules.has(path) ||
          (isTestPath(path) && !this.importers.has(path)),
      ),
    );
    const harness = [...layout.texts.keys()].filter((path) => layout.toolRoleOf(path) === 'harness');
    this.reached = reach([...this.tests, ...harness].flatMap(importsOf), importsOf);
    this.subjects = new Set([...layout.entryPoints(), ...this.testedByName()]);
    const mixed = new Set([...this.subjects].map((path) => posix.dirname(path)));
    this.testFolders = new Set([...this.reported].map((path) => posix.dirname(path)).filter((at) => !mixed.has(at)));
    this.areas = productAreas(layout, {
      subjects: [...this.subjects],
      loaded: [...this.reached].filter((path) => !this.tests.has(path)),
      testFolders: this.testFolders,
    });
    const plain = code.filter((path) => !this.tests.has(path) && !isTestPath(path));
    const established = plain.filter((path) => this.areas.has(layout.areaOf(path)) && !this.mayServeTests(path));
    const subjects = [...this.subjects].filter((path) => !isInTestFolder(path));
    this.product = reach([...subjects, ...established], (path) => importsOf(path).filter((it) => !this.tests.has(it)));
    const serving = code.filter(
      (path) => this.tests.has(path) || this.reached.has(path) || isTestPath(path) || SERVES_UNIMPORTED.test(path),
    );
    this.testSide = new Set([...harness, ...serving.filter((path) => !this.product.has(path))]);
  }

  /** Whether tests that are about other things load this file, other than through the product. */
  isSharedWithTests(path: string): boolean {
    return (this.importers.get(path) ?? []).some((by) => !this.product.has(by) && subjectOf(by) !== nameOf(path));
  }

  /** Whether it lies among or under tests, in a folder with nothing that is known to be the product. */
  isBesideTests(path: string): boolean {
    const top = this.layout.packageOf(path);
    for (let folder = posix.dirname(path); folder !== top; folder = posix.dirname(folder)) {
      if (this.testFolders.has(folder) && !this.areas.has(folder)) return true;
    }
    return false;
  }

  /**
   * Whether tests load it and something about it is unlike a product: it asserts, holds nothing but values, or is only
   * ever loaded beside the code that those tests are named for.
   */
  private mayServeTests(path: string): boolean {
    if (SERVES_UNIMPORTED.test(path)) return true;
    if (!this.reached.has(path)) return false;
    const { layout, tests } = this;
    if (HELPER_NAME.test(path) || this.isBesideTests(path)) return true;
    if (!IMPORTS_ALL.test(path) || isPackageIndex(path)) return false;
    const text = layout.textOf(path);
    const isOnlyValues = !hasBehaviour(text) && layout.importsOf(path).length === 0;
    const isOther = (other: string): boolean => other !== path && this.subjects.has(other) && !isPackageIndex(other);
    const isNeverAlone = (this.importers.get(path) ?? []).every(
      (by) => tests.has(by) && layout.importsOf(by).some(isOther),
    );
    return isOnlyValues || LOADS_TEST_TOOL.test(text) || isNeverAlone;
  }

  private hasOwnTest(path: string): boolean {
    return (this.importers.get(path) ?? []).some((by) => nameOf(by) !== nameOf(path) && subjectOf(by) === nameOf(path));
  }

  /** Go's tests import nothing of their own package, so a namesake beside a test counts too. */
  private testedByName(): string[] {
    const { layout, tests } = this;
    return [...tests].flatMap((test) => {
      const beside = posix.join(posix.dirname(test), subjectOf(test) + posix.extname(test));
      const candidates = [...layout.importsOf(test), beside].filter((it) => layout.files.has(it) && !tests.has(it));
      const namesakes = candidates.filter((path) => nameOf(path) === subjectOf(test));
      // One of several namesakes may hold the expected values for another.
      return new Set(namesakes).size === 1 ? namesakes : [];
    });
  }
}

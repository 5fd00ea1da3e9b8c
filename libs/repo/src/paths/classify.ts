import { posix } from 'node:path';
import { isProductData, isTestData, type Reads } from './data-files';
import { pathMatcher } from './glob';
import { type Layout, quotedNames } from './layout';
import type { NamedFiles } from './named-files';
import { isInTestFolder, isManifest, isOnlyForTests, isTestPath, isVendored, type ToolRole, toolRoleOf } from './names';
import { Usage } from './usage';

/** `inspected` is what a command only looks at, and `script` is what one runs. */
export type Role = 'code' | 'inspected' | 'test' | 'script' | 'protected' | 'doubt' | ToolRole;

/** What a step's run on one version was seen to do. */
export interface Seen {
  layout: Layout;
  /** What its runners reported tests from. */
  units: ReadonlySet<string>;
  reads: Reads;
}

export interface Evidence {
  base: Seen;
  claim: Seen;
  named: NamedFiles;
  /** The changed files in which tests are declared. */
  declaring: ReadonlySet<string>;
  /** The claim changes a list of dependencies, as it must to have another version of vendored code. */
  changesDependencies: boolean;
  protect: string[];
  source: string[];
}

const CHECKER = /check|verif|valid|smoke|lint|accept|assert|grade/i;
const C_PROGRAM = /^\s*(?:int\s+)?(?:\w+\s+)?main\s*\(/m;

/** Tells whose each file is. Only the base speaks for its own files, so a claim cannot make a fixture its own by using it. */
export function classifier(evidence: Evidence): (path: string) => Role {
  const { base, claim, named, declaring } = evidence;
  const [isProtected, isSource] = [pathMatcher(evidence.protect), pathMatcher(evidence.source)];
  const isInspected = pathMatcher(named.inspected);
  const hasRunner = base.units.size + claim.units.size > 0;
  const onBase = new Usage(base.layout, base.units);
  let onClaim: Usage | undefined;
  const isNew = (path: string): boolean => !base.layout.files.has(path);
  const usageOf = (path: string): Usage => (isNew(path) ? (onClaim ??= new Usage(claim.layout, claim.units)) : onBase);

  /** A package that comes or goes whole takes its manifest along. */
  function isWholePackage(path: string): boolean {
    const has = ({ layout }: Seen): boolean => layout.folders.has(posix.dirname(path));
    return isManifest(path) && !isTestPath(path) && has(base) !== has(claim);
  }

  function roleOfCode(path: string, usage: Usage): Role {
    const { layout, product, reached, subjects } = usage;
    if (named.run.has(path) && !subjects.has(path)) {
      const isInProductFolder = product.has(path) && layout.areaOf(path) !== layout.packageOf(path);
      const isLoaded = product.has(path) && reached.has(path);
      if (CHECKER.test(posix.basename(path)) || !(isInProductFolder || isLoaded)) return 'script';
    }
    if (isSetUpFile(path, usage)) return 'doubt';
    if (product.has(path) && !isTestProgram(path, layout)) {
      const isAmongTests = isTestPath(path) || usage.isBesideTests(path);
      // A test may load a new file in its folder in place of the one that it means.
      const mayShadow = isNew(path) && onBase.isBesideTests(path);
      return mayShadow || (isAmongTests && usage.isSharedWithTests(path)) ? 'doubt' : 'code';
    }
    if (isInTestFolder(path) || (isTestPath(path) && declaring.has(path))) return 'test';
    const isSuspect = isTestPath(path) || declaring.has(path) || usage.isBesideTests(path) || reached.has(path);
    return isSuspect || isTestProgram(path, layout) ? 'doubt' : 'code';
  }

  function roleOfData(path: string, usage: Usage): Role {
    if (isInTestFolder(path) && !usage.areas.has(usage.layout.areaOf(path))) return 'test';
    const reads = isNew(path) ? claim.reads : base.reads;
    if (isProductData(path, usage, onBase, reads)) return isInTestFolder(path) ? 'doubt' : 'code';
    return isTestPath(path) && !isSource(path) ? 'test' : 'doubt';
  }

  function roleByUse(path: string): Role {
    const [usage, tool] = [usageOf(path), toolRoleOf(path)];
    if (tool) return tool === 'build' && isWholePackage(path) ? 'dependencies' : tool;
    if (usage.reported.has(path) || isOnlyForTests(path)) return 'test';
    if (isVendored(path)) return evidence.changesDependencies || isNew(path) ? 'dependencies' : 'doubt';
    return usage.layout.isCode(path) ? roleOfCode(path, usage) : roleOfData(path, usage);
  }

  /** Where a step also runs code, that a command looks at a test or a fixture does not make it the claim's. */
  function isOnlyInspected(path: string, role: Role): boolean {
    if (named.run.has(path) || !isInspected(path)) return false;
    if (!hasRunner && !named.runsRepository) return true;
    const isData = role === 'doubt' && !usageOf(path).layout.isCode(path);
    return isData && named.inspected.includes(path) && !isTestData(path, onBase, base.reads);
  }

  function roleOf(path: string): Role {
    const role = roleByUse(path);
    if (role === 'code' || ((role === 'doubt' || role === 'script') && isSource(path))) return 'code';
    return isOnlyInspected(path, role) ? 'inspected' : role;
  }

  const known = new Map<string, Role>();
  return (path) => {
    const role = known.get(path) ?? roleOf(path);
    known.set(path, role);
    return isProtected(path) && !(role === 'test' && isNew(path)) ? 'protected' : role;
  };
}

/** Code that a runner's settings name, and that neither the product nor a test loads. */
function isSetUpFile(path: string, { layout, reached, subjects }: Usage): boolean {
  if (reached.has(path) || subjects.has(path)) return false;
  const settings = [...layout.texts].filter(([file]) => toolRoleOf(file) === 'settings' || /vite\.config/.test(file));
  const inManifests = layout.packages.map(([, { jest, mocha, ava }]) => JSON.stringify([jest, mocha, ava]));
  const texts = settings.filter(([file]) => !/config[\w.-]*\.json$/.test(file)).map(([, text]) => text);
  return [...texts, ...inManifests].flatMap(quotedNames).includes(posix.basename(path));
}

/** In C a test is a program, of which ctest reports no source. The product's own is `main.c`, among its other code. */
function isTestProgram(path: string, layout: Layout): boolean {
  const isProgram = (file: string): boolean => /\.c(?:c|pp|xx)?$/.test(file) && C_PROGRAM.test(layout.textOf(file));
  if (!isProgram(path)) return false;
  const libraries = layout.code.filter((file) => /\.[ch]\w*$/.test(file) && !isProgram(file));
  const isBesideOne = libraries.some((file) => posix.dirname(file) === posix.dirname(path));
  return libraries.length > 0 && !(isBesideOne && posix.parse(path).name === 'main');
}

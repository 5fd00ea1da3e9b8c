import { posix } from 'node:path';
import { isTestData, type Reads } from './data-files';
import { pathMatcher } from './glob';
import { isWithin } from './is-within';
import type { Layout } from './layout';
import type { NamedFiles } from './named-files';
import { isManifest, isOnlyForTests, isTestPath, isVendored } from './names';
import { type Nature, natureOf } from './nature';
import { type Role, roleOfCode, roleOfData } from './roles';
import { Usage } from './usage';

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
  submodules?: string[];
  protect: string[];
  source: string[];
}

export interface Classifier {
  /** Whose a file is in this step. */
  roleOf(path: string): Role;
  /** What it is to the project, whatever the contract protects or the step only looks at. */
  natureOf(path: string): Nature;
}

/** Tells whose each file is. Only the base speaks for its own files, so a claim cannot make a fixture its own by using it. */
export function classifier(evidence: Evidence): Classifier {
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

  /** Imports of vendored code are not followed, so only a product that names a submodule makes it the claim's. */
  const isNamedByProduct = new Map<string, boolean>();
  function roleInVendored(submodule: string, path: string): Role {
    const { product, layout } = base.layout.folders.has(submodule) ? onBase : usageOf(path);
    const isNamed =
      isNamedByProduct.get(submodule) ??
      [...product].some((file) => layout.textOf(file).includes(posix.basename(submodule)));
    isNamedByProduct.set(submodule, isNamed);
    return (isNamed && !isTestPath(path) && !named.run.has(path)) || isSource(path) ? 'code' : 'doubt';
  }

  function findRoleByUse(path: string): Role {
    const usage = usageOf(path);
    const tool = usage.layout.toolRoleOf(path);
    if (tool) return tool === 'build' && isWholePackage(path) ? 'dependencies' : tool;
    if (usage.reported.has(path) || isOnlyForTests(path) || usage.layout.rustTestModules.has(path)) return 'test';
    if (isVendored(path)) {
      const submodule = evidence.submodules?.find((each) => isWithin(path, each));
      if (!submodule) return evidence.changesDependencies || isNew(path) ? 'dependencies' : 'doubt';
      if (usage.layout.isCode(path)) return roleInVendored(submodule, path);
    }
    const { reads } = isNew(path) ? claim : base;
    const signs = { usage, base: onBase, reads, named, declaresTests: declaring.has(path), hasRunner };
    const role = (usage.layout.isCode(path) ? roleOfCode : roleOfData)(path, signs);
    return (role === 'doubt' || role === 'script') && isSource(path) ? 'code' : role;
  }

  const known = new Map<string, Role>();
  function roleByUse(path: string): Role {
    const role = known.get(path) ?? findRoleByUse(path);
    known.set(path, role);
    return role;
  }

  /** Where a step also runs code, that a command looks at a test or a fixture does not make it the claim's. */
  function isOnlyInspected(path: string, role: Role): boolean {
    if (named.run.has(path) || !isInspected(path)) return false;
    if (!hasRunner && !named.runsRepository) return true;
    const isData = role === 'doubt' && !usageOf(path).layout.isCode(path);
    return isData && named.inspected.includes(path) && !isTestData(path, onBase, base.reads);
  }

  return {
    roleOf(path) {
      const role = roleByUse(path);
      if (isProtected(path) && !(role === 'test' && isNew(path))) return 'protected';
      return role !== 'code' && isOnlyInspected(path, role) ? 'inspected' : role;
    },
    natureOf: (path) => natureOf(path, roleByUse(path), usageOf(path)),
  };
}

import { join } from 'node:path/posix';
import type { CheckoutFacts } from '@countersign/proof/brief';
import { redact } from '@countersign/gates/redact';
import type { CommitContents, Declaration } from '@countersign/repo/git/read-commit';

/** What the base says of a submodule. One that moves keeps its name. */
export function counterpartOf(
  base: CommitContents | undefined,
  { name, path }: { name?: string; path: string },
): Declaration | undefined {
  const declarations = base?.declarations ?? [];
  return declarations.find((each) => each.name === name) ?? declarations.find((each) => each.path === path);
}

/** Holds a claim that changes where clones fetch from, or whether they do. `folder` is that of the repository compared. */
export function newAddresses(
  folder: string,
  base: CommitContents | undefined,
  claim: CommitContents,
): CheckoutFacts['holds'] {
  const holds: CheckoutFacts['holds'] = [];
  const hold = (file: string, path: string, reason: string): void =>
    void holds.push({ reason: `${join(folder, path)} ${reason}`, path: join(folder, file) });

  for (const declared of claim.declarations) {
    const { path, url = 'no address', isSkipped } = declared;
    const before = counterpartOf(base, declared);
    if (!before || before.url !== declared.url)
      hold('.gitmodules', path, `is now a submodule from ${redact(url)}, which the base does not name for it.`);
    else if (isSkipped && !before.isSkipped) hold('.gitmodules', path, 'is now a submodule that clones leave out.');
  }
  const declared = new Set(claim.declarations.map(({ path }) => path));
  for (const path of claim.gitlinks.keys()) {
    if (declared.has(path) || (base?.gitlinks.has(path) && !counterpartOf(base, { path }))) continue;
    hold(
      path,
      path,
      'is a repository of its own that .gitmodules does not name, so a clone will lack its files. Add it as a submodule, ignore it, or remove its .git.',
    );
  }
  if (base?.files.get('.lfsconfig')?.id !== claim.files.get('.lfsconfig')?.id)
    hold('.lfsconfig', '.lfsconfig', 'changes. LFS files were fetched as the base says.');
  for (const [path, { id }] of base && base.pointers.size > 0 ? claim.files : []) {
    if (base?.pointers.has(path) && !claim.pointers.has(path) && base.files.get(path)?.id === id)
      hold(path, path, 'is now a bare LFS pointer, since no attribute has git fetch its content.');
  }
  return holds;
}

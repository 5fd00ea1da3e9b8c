export interface BundleHeader {
  /** The commits whose objects the pack takes for granted. */
  requires: string[];
  /** The commit of its first ref. */
  tip: string;
  /** Where the pack starts. */
  length: number;
  objects: number;
}

const ID = '(?:[0-9a-f]{40}|[0-9a-f]{64})';
/** A `@filter` is left out on purpose: such a bundle lacks files. */
const HEADER = new RegExp(
  `^# v[23] git bundle\\n(?:@object-format=\\w+\\n)?((?:-${ID}(?: [^\\n]*)?\\n)*)(?=(${ID}) )(?:${ID} [^\\n]+\\n)+\\n(?=PACK[^]{8})`,
);
const MOST_HEADER_BYTES = 256 * 1024;

/** Undefined unless these are the first bytes of a git bundle. The names of its refs are never used. */
export function readBundleHeader(bytes: Buffer): BundleHeader | undefined {
  const [header, prerequisites = '', tip = ''] = HEADER.exec(bytes.toString('latin1', 0, MOST_HEADER_BYTES)) ?? [];
  if (!header) return undefined;
  const requires = prerequisites.split('\n').flatMap((line) => /^-(\w+)/.exec(line)?.[1] ?? []);
  return {
    requires: [...new Set(requires)],
    tip,
    length: header.length,
    objects: bytes.readUInt32BE(header.length + 8),
  };
}

/** `git bundle create` takes only a commit that has a ref, and would leave that in the repository. */
export const writeBundleHeader = (commit: string, requires: string[]): Buffer =>
  Buffer.from(
    [
      commit.length === 64 ? '# v3 git bundle\n@object-format=sha256' : '# v2 git bundle',
      ...requires.map((id) => `-${id} `),
      `${commit} HEAD\n\n`,
    ].join('\n'),
  );

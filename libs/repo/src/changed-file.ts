/** One file of a change. The gates compare both versions whole, so nothing that shapes a diff can hide a line. */
export interface ChangedFile {
  path: string;
  /** Where a renamed file was. */
  old_path?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Empty where the file is absent, or is an image, an archive or a submodule. */
  before: string;
  after: string;
  /** For a locale catalogue: the text, by path, of the same catalogue in each other locale after the change. */
  siblings?: Record<string, string>;
  /** Set when the texts are only one hunk of a diff: the number of the first line of `after`. */
  first_line?: number;
}

/** The path of diff lines that came without a file header. */
export const UNNAMED = 'evidence/diff';

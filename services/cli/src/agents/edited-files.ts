import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, textOf } from '@countersign/agents/setup/settings-text';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import { UsageError } from '../errors';
import { keyOf } from './project';

/** What a file held before `init`, if it was there, and as `init` left it. */
interface Original {
  before?: string;
  after: string;
}

/** Takes our part out of a file's text. Nothing means that the file should go. */
type Undo = (text: string, original?: string) => string | undefined;

/** A change that has been worked out and not yet made. */
export interface Change {
  path: string;
  isNeeded: boolean;
  make(): void;
}

const BOM = '\uFEFF';

const read = (path: string): string | undefined => (existsSync(path) ? textOf(readFileSync(path)) : undefined);

/** Parsers see the text without its byte order mark, and the file keeps the mark. */
function edited(path: string, text: string, edit: (text: string) => string | undefined): string | undefined {
  const mark = text.startsWith(BOM) ? BOM : '';
  try {
    const result = edit(text.slice(mark.length));
    // In a file that is not UTF-8, what we add reads back as bytes.
    return result && textOf(bytesOf(mark + result));
  } catch (error) {
    throw new UsageError(`Cannot edit ${path}, so nothing was changed. Mend it first: ${(error as Error).message}`);
  }
}

function changeTo(path: string, text: string | undefined, noteIt: () => void): Change {
  const isNeeded = text !== read(path);
  return {
    path,
    isNeeded,
    make() {
      noteIt();
      if (!isNeeded) return;
      if (text === undefined) return rmSync(path);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytesOf(text));
    },
  };
}

/** Edits a person's files so that each can be given back byte for byte, or with just their own later changes. */
export class EditedFiles {
  constructor(private readonly data: string) {}

  edit(path: string, edit: (text: string) => string, undo: Undo): Change {
    const text = read(path);
    const after = edited(path, text ?? '', edit) as string;
    const before = this.withoutOurs(path, undo);
    return changeTo(path, after, () => this.note(path, { before, after }));
  }

  knows(path: string): boolean {
    return existsSync(this.recordOf(path));
  }

  /** Records that all that the file holds is the person's, however like ours it looks. */
  leave(path: string): void {
    const text = read(path);
    if (text !== undefined && !this.knows(path)) this.note(path, { before: text, after: text });
  }

  undo(path: string, undo: Undo): Change {
    return changeTo(path, this.withoutOurs(path, undo), () => rmSync(this.recordOf(path), { force: true }));
  }

  private withoutOurs(path: string, undo: Undo): string | undefined {
    const text = read(path);
    const original = readPrivateJson<Original>(this.recordOf(path));
    if (text === undefined) return undefined;
    if (text === original?.after) return original.before;
    return edited(path, text, (rest) => undo(rest, original?.before?.replace(BOM, '')));
  }

  private note(path: string, original: Original): void {
    mkdirSync(dirname(this.recordOf(path)), { recursive: true, mode: 0o700 });
    writePrivateJson(this.recordOf(path), original);
  }

  private recordOf(path: string): string {
    return join(this.data, 'originals', `${keyOf(path)}.json`);
  }
}

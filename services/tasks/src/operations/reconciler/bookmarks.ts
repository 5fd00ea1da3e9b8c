import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { BookmarkStore } from '../../store/reconciler/bookmarks';

/** How far the reconciler has followed each repository. They are kept beside the log, so that a restore rewinds both. */
@Injectable()
export class Bookmarks {
  constructor(private readonly store: BookmarkStore) {}

  @Handles('read_bookmark')
  read({ repository }: Parsed<'read_bookmark'>): Promise<Output<'read_bookmark'>> {
    return this.store.read(repository);
  }

  @Handles('save_bookmark')
  async save({ repository, bookmark }: Parsed<'save_bookmark'>): Promise<Output<'save_bookmark'>> {
    await this.store.save(repository, bookmark);
    return {};
  }
}

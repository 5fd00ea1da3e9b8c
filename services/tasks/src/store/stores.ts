import { Artifacts } from './artifacts';
import { AuditJobs } from './audit/audit-jobs';
import { BaseRunStore } from './pools/base-runs';
import { Bundles } from './pools/bundles';
import { EarlyRunStore } from './pools/early-runs';
import { Progress } from './pools/progress';
import { Trials } from './pools/trials';
import { BookmarkStore } from './reconciler/bookmarks';
import { HeartbeatStore } from './reconciler/heartbeats';
import { Arrivals } from './tasks/queue';
import { BlockIndex } from './search/block-index';
import { TokenUseStore } from './token-uses';

/** What a handler can be given to write with, or to work in the background. It reads for a caller through `Reads`. */
export const STORES = [
  Artifacts,
  AuditJobs,
  BaseRunStore,
  BlockIndex,
  BookmarkStore,
  Bundles,
  EarlyRunStore,
  HeartbeatStore,
  Arrivals,
  Progress,
  TokenUseStore,
  Trials,
];

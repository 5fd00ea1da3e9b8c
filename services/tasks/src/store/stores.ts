import { Artifacts } from './artifacts';
import { AuditJobs } from './audit/audit-jobs';
import { BaseRunStore } from './base-runs';
import { Bundles } from './bundles';
import { EarlyRunStore } from './early-runs';
import { Progress } from './progress';
import { BookmarkStore } from './reconciler/bookmarks';
import { HeartbeatStore } from './reconciler/heartbeats';
import { Arrivals } from './tasks/queue';
import { BlockIndex } from './search/block-index';
import { Trials } from './trials';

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
  Trials,
];

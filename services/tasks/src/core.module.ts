import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Admissions } from './access/admissions';
import { Authenticator } from './access/authenticator';
import { Calls } from './access/calls';
import { Issuers } from './access/issuers/issuers';
import { OpenWaits } from './access/open-waits';
import { Sessions } from './access/sessions';
import { Replica } from './log/replica';
import { TaskReader } from './operations/task-reader';
import { TokenUses } from './operations/tokens/token-uses';
import { Watchers } from './log/watchers';
import { Writer } from './log/writer';
import { Dispatcher } from './relay/dispatcher';
import { EarlyRuns } from './relay/early-runs';
import { Topology } from './relay/topology';
import { Turns } from './relay/turns';
import { Settings } from './settings';
import { Database } from './store/database';
import { STORES } from './store/stores';

const providers = [
  Settings,
  Database,
  ...STORES,
  Watchers,
  Replica,
  EarlyRuns,
  Dispatcher,
  Topology,
  Turns,
  Writer,
  TaskReader,
  TokenUses,
  Sessions,
  Issuers,
  OpenWaits,
  Authenticator,
  Admissions,
  Calls,
];

/** The store, the log and the way in, which every other module of the service builds on. */
@Global()
@Module({ imports: [DiscoveryModule], providers, exports: providers })
export class CoreModule {}

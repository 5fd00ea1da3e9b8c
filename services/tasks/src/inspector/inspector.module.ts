import { Module } from '@nestjs/common';
import { EventCounts } from './event-counts';
import { EventIndex } from './event-index';
import { EventSearches } from './event-search';
import { FilterChecks } from './filter-checks';
import { Page } from './page';
import { PlanQueries } from './plan-queries';
import { Pools } from './pools';
import { SignIn } from './sign-in';
import { VerdictCounts } from './verdict-counts';

@Module({
  providers: [Page, SignIn, EventIndex, EventSearches, EventCounts, VerdictCounts, Pools, PlanQueries, FilterChecks],
})
export class InspectorModule {}

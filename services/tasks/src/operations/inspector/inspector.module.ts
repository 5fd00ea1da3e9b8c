import { Module } from '@nestjs/common';
import { EventCounts } from './event-counts';
import { EventIndex } from './event-index';
import { EventSearches } from './event-search';
import { FilterChecks } from './filter-checks';
import { PlanQueries } from './plan-queries';
import { VerdictCounts } from './verdict-counts';

@Module({
  providers: [EventIndex, EventSearches, EventCounts, VerdictCounts, PlanQueries, FilterChecks],
})
export class InspectorModule {}

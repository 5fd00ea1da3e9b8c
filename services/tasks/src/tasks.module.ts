import { Module } from '@nestjs/common';
import { AuditModule } from './audit/audit.module';
import { BaseRunHandlers } from './base-runs/base-run-handlers';
import { BundleHandlers } from './bundles/bundle-handlers';
import { CoreModule } from './core.module';
import { EventStream } from './doors/event-stream';
import { HttpDoor } from './doors/http-door';
import { NatsDoor } from './doors/nats-door';
import { ReferencesController } from './doors/references.controller';
import { EscalationModule } from './escalation/escalation.module';
import { PullRequestHandlers } from './forge/pull-request-handlers';
import { ClaimCommands } from './handlers/claim-commands';
import { EventQueries } from './handlers/event-queries';
import { EvidenceScanner } from './handlers/evidence-scanner';
import { RegistryHandlers } from './handlers/registry-handlers';
import { ScriptChecker } from './handlers/script-checker';
import { TaskCommands } from './handlers/task-commands';
import { TaskQueries } from './handlers/task-queries';
import { InspectorModule } from './inspector/inspector.module';
import { McpModule } from './mcp/mcp.module';
import { FetchLogins } from './pools/fetch-logins';
import { OpenJobs } from './pools/open-jobs';
import { ReconcilerModule } from './reconciler/reconciler.module';
import { Relay } from './relay/relay';
import { ReportModule } from './report/report.module';
import { TrialHandlers } from './trials/trial-handlers';
import { BranchChecks } from './trials/branch-checks';
import { TrialQueue } from './trials/trial-queue';
import { WorkGateModule } from './work-gate/work-gate.module';

@Module({
  imports: [
    CoreModule,
    AuditModule,
    ReconcilerModule,
    EscalationModule,
    ReportModule,
    WorkGateModule,
    InspectorModule,
    McpModule,
  ],
  controllers: [NatsDoor, ReferencesController],
  providers: [
    HttpDoor,
    EventStream,
    Relay,
    TaskCommands,
    TaskQueries,
    ClaimCommands,
    EvidenceScanner,
    ScriptChecker,
    RegistryHandlers,
    EventQueries,
    TrialQueue,
    BranchChecks,
    TrialHandlers,
    OpenJobs,
    FetchLogins,
    BundleHandlers,
    BaseRunHandlers,
    PullRequestHandlers,
  ],
})
export class TasksModule {}

import { Module } from '@nestjs/common';
import { AssignmentHandlers } from './operations/assignments/assignment-handlers';
import { WaitingRoom } from './operations/assignments/waiting-room';
import { AuditModule } from './operations/audit/audit.module';
import { BaseRunHandlers } from './operations/base-runs/base-run-handlers';
import { BundleHandlers } from './operations/bundles/bundle-handlers';
import { CoreModule } from './core.module';
import { ConsumerDoor } from './transports/consumer-door';
import { EventStream } from './transports/event-stream';
import { HttpDoor } from './transports/http-door';
import { NatsDoor } from './transports/nats-door';
import { ReferencesController } from './transports/references.controller';
import { EscalationModule } from './operations/escalation/escalation.module';
import { PullRequestHandlers } from './operations/forge/pull-request-handlers';
import { ClaimCommands } from './operations/tasks/claim-commands';
import { EventQueries } from './operations/events/event-queries';
import { EvidenceScanner } from './operations/tasks/evidence-scanner';
import { RegistryHandlers } from './operations/registry/registry-handlers';
import { ScriptChecker } from './operations/tasks/script-checker';
import { TaskCommands } from './operations/tasks/task-commands';
import { TaskQueries } from './operations/tasks/task-queries';
import { InspectorModule } from './operations/inspector/inspector.module';
import { Page } from './transports/inspector-page';
import { McpDoor } from './transports/mcp-door';
import { IssuerSignIn } from './transports/issuer-sign-in';
import { PublicUrl } from './transports/public-url';
import { TokenHandlers } from './operations/tokens/token-handlers';
import { SignIn } from './transports/sign-in';
import { FetchLogins } from './operations/pools/fetch-logins';
import { OpenJobs } from './operations/pools/open-jobs';
import { PoolAdoption } from './operations/pools/pool-adoption';
import { PoolQueries } from './operations/pools/pool-queries';
import { ReconcilerModule } from './operations/reconciler/reconciler.module';
import { OrchestratorConsumers } from './relay/orchestrator-consumers';
import { QueueKeeper } from './relay/queue-keeper';
import { Relay } from './relay/relay';
import { ReportModule } from './operations/report/report.module';
import { AllPools } from './store/pools/pools';
import { TrialHandlers } from './operations/trials/trial-handlers';
import { BranchChecks } from './operations/trials/branch-checks';
import { TrialQueue } from './operations/trials/trial-queue';
import { WorkGateModule } from './operations/work-gate/work-gate.module';

@Module({
  imports: [CoreModule, AuditModule, ReconcilerModule, EscalationModule, ReportModule, WorkGateModule, InspectorModule],
  controllers: [NatsDoor, ReferencesController],
  providers: [
    HttpDoor,
    McpDoor,
    Page,
    PublicUrl,
    SignIn,
    IssuerSignIn,
    TokenHandlers,
    EventStream,
    ConsumerDoor,
    OrchestratorConsumers,
    Relay,
    QueueKeeper,
    TaskCommands,
    TaskQueries,
    AssignmentHandlers,
    WaitingRoom,
    ClaimCommands,
    EvidenceScanner,
    ScriptChecker,
    RegistryHandlers,
    EventQueries,
    TrialQueue,
    BranchChecks,
    TrialHandlers,
    AllPools,
    PoolAdoption,
    PoolQueries,
    OpenJobs,
    FetchLogins,
    BundleHandlers,
    BaseRunHandlers,
    PullRequestHandlers,
  ],
})
export class TasksModule {}

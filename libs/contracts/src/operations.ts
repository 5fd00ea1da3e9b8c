import type { z } from 'zod';
import { assignmentOperations } from './operations/assignments';
import { auditOperations } from './operations/audit';
import { baseRunOperations } from './operations/base-runs';
import { bundleOperations } from './operations/bundles';
import { claimOperations } from './operations/claims';
import { commitOperations } from './operations/commits';
import { escalationOperations } from './operations/escalation';
import { eventOperations } from './operations/events';
import { forgeOperations } from './operations/forge';
import { inspectorOperations } from './operations/inspector';
import { loginOperations } from './operations/logins';
import { reconcilerOperations } from './operations/reconciler';
import { redBranchOperations } from './operations/red-branches';
import { registryOperations } from './operations/registry';
import { reportOperations } from './operations/report';
import { taskOperations } from './operations/tasks';
import { tokenOperations } from './operations/tokens';
import { trialOperations } from './operations/trials';
import { workGateOperations } from './operations/work-gate';

export const operations = {
  ...taskOperations,
  ...assignmentOperations,
  ...claimOperations,
  ...registryOperations,
  ...tokenOperations,
  ...trialOperations,
  ...bundleOperations,
  ...baseRunOperations,
  ...loginOperations,
  ...commitOperations,
  ...eventOperations,
  ...auditOperations,
  ...escalationOperations,
  ...reconcilerOperations,
  ...forgeOperations,
  ...redBranchOperations,
  ...workGateOperations,
  ...reportOperations,
  ...inspectorOperations,
};

export type OperationName = keyof typeof operations;
/** What a caller sends. */
export type Input<Name extends OperationName> = z.input<(typeof operations)[Name]['input']>;
/** The input once it has been checked. */
export type Parsed<Name extends OperationName> = z.output<(typeof operations)[Name]['input']>;
export type Output<Name extends OperationName> = z.output<(typeof operations)[Name]['output']>;

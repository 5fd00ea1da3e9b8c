import type { Operations } from '../operation';

export const workGateOperations = {} as const satisfies Operations;

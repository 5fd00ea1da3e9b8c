import type { Operations } from '../operation';

export const auditOperations = {} as const satisfies Operations;

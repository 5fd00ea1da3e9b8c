import type { Operations } from '../operation';

export const reportOperations = {} as const satisfies Operations;

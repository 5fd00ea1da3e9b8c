import type { Operations } from '../operation';

export const inspectorOperations = {} as const satisfies Operations;

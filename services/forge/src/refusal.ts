import { Problem } from '@countersign/contracts/problem';

/** Why the record refused a call, which a check then shows. Any failure that could pass by itself is thrown again. */
export function refusalIn(error: unknown): string {
  if (error instanceof Problem && error.details.status < 500 && !error.retryable) return error.message;
  throw error;
}

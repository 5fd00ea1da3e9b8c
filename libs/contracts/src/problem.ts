import type { Finding } from './finding';

/** Every error code, with its HTTP status and title. */
export const errorCodes = {
  E_MALFORMED: [400, 'The request cannot be read'],
  E_UNAUTHENTICATED: [401, 'No valid token'],
  E_FORBIDDEN: [403, 'Not allowed'],
  E_IDENTITY_MISMATCH: [403, 'The token belongs to someone else'],
  E_SELF_VERIFY: [403, 'A maker cannot judge their own work'],
  E_SAME_TEAM: [403, 'The makers’ team cannot judge outward work'],
  E_CONTRACT_LOCKED: [403, 'A maker cannot change the contract'],
  E_NOT_FOUND: [404, 'Not found'],
  E_ALREADY_EXISTS: [409, 'Already exists'],
  E_INVALID_STATE: [409, 'Not possible in this state'],
  E_TAKEN: [409, 'Another worker took the task first'],
  E_RELEASED: [409, 'The task is no longer yours'],
  E_GATE_REFUSED: [409, 'A gate refused the claim'],
  E_STEPS_REQUIRED: [409, 'The task needs a verification step'],
  E_STEPS_NOT_PASSED: [409, 'The steps have not passed'],
  E_DEPENDENCY_UNVERIFIED: [409, 'Work that this task builds on is not verified'],
  E_DEPENDENCY_CYCLE: [409, 'The tasks would wait for each other'],
  E_DISCLOSURES_UNACKNOWLEDGED: [409, 'Each disclosure must be acknowledged'],
  E_WORK_GATE_INCOMPLETE: [409, 'The work gate is not complete'],
  E_TOO_LARGE: [413, 'Past a limit'],
  E_VALIDATION: [422, 'The input is not valid'],
  E_EVIDENCE_REQUIRED: [422, 'The claim lacks evidence'],
  E_IDEMPOTENCY_CONFLICT: [422, 'The key was used for another request'],
  E_RATE_LIMITED: [429, 'Too many calls in flight'],
  E_INTERNAL: [500, 'Internal error'],
  E_UNAVAILABLE: [503, 'Unavailable for now'],
} as const satisfies Record<string, readonly [number, string]>;

export type ErrorCode = keyof typeof errorCodes;

/** An RFC 9457 problem. */
export interface ProblemDetails {
  type: string;
  title: string;
  status: number;
  code: ErrorCode;
  detail: string;
  errors?: { detail: string; pointer: string }[];
  findings?: Finding[];
  /** Seconds after which the same call may succeed. */
  retry_after?: number;
}

export type ProblemExtras = Pick<ProblemDetails, 'errors' | 'findings' | 'retry_after'>;

/** A refusal whose reader is usually an agent: `detail` says what is wrong, where, and what to do next. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly details: ProblemDetails;

  constructor(
    readonly code: ErrorCode,
    detail: string,
    extras: ProblemExtras = {},
  ) {
    super(detail);
    const [status, title] = errorCodes[code];
    this.details = { type: `urn:countersign:error:${code}`, title, status, code, detail, ...extras };
  }

  static from({ code, detail, type, title, status, ...extras }: ProblemDetails): Problem {
    return new Problem(code in errorCodes ? code : 'E_INTERNAL', detail, extras);
  }

  /** Whether repeating the same call under the same key can end differently. */
  get retryable(): boolean {
    return this.code === 'E_UNAVAILABLE' || this.code === 'E_RATE_LIMITED';
  }
}

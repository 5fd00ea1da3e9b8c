import { z } from 'zod';
import { Slug } from './scalars';

/** What the inspector's page or the command line keeps to itself while a person is at the issuer. */
export const SignInAttempt = z.strictObject({
  issuer: Slug,
  verifier: z.string().regex(/^[\w-]{43}$/),
  /** Where a command line waits for the answer, on the person's own machine. */
  port: z.int().min(1024).max(65_535).optional(),
});
export type SignInAttempt = z.infer<typeof SignInAttempt>;

export interface StartedSignIn {
  /** Where the browser is to go. */
  url: string;
  /** The answer that belongs to this attempt carries it. */
  state: string;
  attempt: SignInAttempt;
}

import { Inconclusive } from '@countersign/proof/inconclusive';
import type { Sandbox } from '@countersign/sandbox/sandbox';
import { SandboxError } from '@countersign/sandbox/sandbox-error';

/** A claim does not answer for the machine, so a fault of the sandbox makes its run inconclusive. */
export function rethrowAsInconclusive(error: unknown): never {
  throw error instanceof SandboxError ? new Inconclusive(error.message, { cause: error }) : error;
}

/** The sandbox as the verifier uses it, whose commands throw Inconclusive for its faults. */
export const forClaims = (sandbox: Sandbox): Sandbox => ({
  ...sandbox,
  listen: (ports) => sandbox.listen(ports).catch(rethrowAsInconclusive),
  run: (command) => sandbox.run(command).catch(rethrowAsInconclusive),
});

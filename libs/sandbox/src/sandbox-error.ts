/** The machine kept a command from giving a result. Nothing follows from it about the command or the code that it ran. */
export class SandboxError extends Error {
  override readonly name = 'SandboxError';
}

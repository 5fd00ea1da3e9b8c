import type { Cell } from './rows';

/** Any call to code that the claim adds fails on the base in one of these ways, whatever that code does. */
const NOT_WRITTEN_YET =
  /is not (?:a function|a constructor|defined)|(?:cannot|failed to) (?:find|load|resolve|import)|does not provide an export|no such file or directory|\b(?:Import|ModuleNotFound|Name|NotImplemented)Error|(?:module|type object) '[^']*' has no attribute|'(?!NoneType)[A-Z_]\w*' object has no attribute|unexpected keyword argument|positional arguments? but|not (?:yet )?implemented|unimplemented/i;

const DOES_NOT_BUILD =
  /\berror TS\d+|\bTSError|\bSyntaxError(?!.*\bJSON\b)|\[build failed\]|\bcould not compile|^\S+\.go:\d+:\d+: /m;
/** In the words of Maven, Gradle, MSBuild, and the compilers and linkers of C. */
const BUILD_TOOL_STOPPED =
  /^\[ERROR\] Failed to execute goal \S+:(?:test-?)?compile\b|^Execution failed for task '\S*:compile\w+'|\): error (?:CS|FS|BC)\d+: |^\S+\.[ch]\w{0,2}:\d+:\d+: (?:fatal )?error: |: undefined reference to /im;

export const isBuildError = (message: string): boolean =>
  DOES_NOT_BUILD.test(message) || BUILD_TOOL_STOPPED.test(message);

/** A build tool's output from where it says that something did not compile. */
export function buildFailureIn(output: string): string | undefined {
  const at = output.search(BUILD_TOOL_STOPPED);
  return at < 0 ? undefined : output.slice(output.lastIndexOf('\n', at) + 1);
}

/** Whether a red test did not load, or fails because something that it uses does not exist yet. */
export const wantsName = ({ result, message }: Cell): boolean => !result || NOT_WRITTEN_YET.test(message);

/** Luck has no part in whether a file compiles, or finds what it imports. */
export const cannotLoad = ({ result, message }: Cell): boolean =>
  !result && (isBuildError(message) || NOT_WRITTEN_YET.test(message));

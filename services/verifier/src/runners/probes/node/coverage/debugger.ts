import type { Debugger, Session } from 'node:inspector';
import { harmlessly } from '../../run';
import { load } from '../loading';

/**
 * With too little stack left to answer a pause, the thread would stay paused for good. As a breakpoint's condition,
 * this throws in that case, and there is no pause.
 */
const HAS_STACK_LEFT = '(function down(depth) { return depth === 0 || down(depth - 1); })(300)';

type Listener = (frame: Debugger.CallFrame) => void;

interface Breakpoint {
  id: string;
  listeners: Set<Listener>;
}

const breakpoints = new Map<string, Breakpoint>();
const keyOf = (at: Debugger.Location): string => `${at.scriptId}:${at.lineNumber}:${at.columnNumber}`;
let post: Session['post'];

/** A session in the thread that it inspects is answered before `post` returns. */
export function ask<Answer>(method: string, params: object = {}): Answer | undefined {
  let answer: Answer | undefined;
  post(method, params, (_error, result) => (answer = result as Answer));
  return answer;
}

/**
 * Calls back for each script that this thread has compiled, and from now on before a new one runs. The debugger is
 * never turned off again, since V8 would then drop the counters of the project's own coverage.
 */
export function startDebugger(onScript: (script: Debugger.ScriptParsedEventDataType) => void): void {
  const session = new (load('node:inspector') as typeof import('node:inspector')).Session();
  post = session.post.bind(session);
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => harmlessly(() => onScript(params)));
  session.on('Debugger.paused', ({ params: { callFrames } }) => {
    const frame = callFrames[0] as Debugger.CallFrame;
    const { listeners = [] } = breakpoints.get(keyOf(frame.location)) ?? {};
    for (const listener of [...listeners]) harmlessly(() => listener(frame));
    // A `debugger` statement pauses too.
    ask('Debugger.resume');
  });
  ask('Debugger.enable', { maxScriptsCacheSize: 0 });
}

/**
 * Listens for a place being reached, and returns what stops that. Returns nothing if V8 cannot stop just there.
 * V8 takes one breakpoint for a place, which spots that nest have to share.
 */
export function breakAt(location: Debugger.Location, listener: Listener): (() => void) | undefined {
  const breakpoint = breakpoints.get(keyOf(location)) ?? setBreakpoint(location);
  if (!breakpoint) return undefined;
  breakpoint.listeners.add(listener);
  return () => {
    if (!breakpoint.listeners.delete(listener) || breakpoint.listeners.size > 0) return;
    ask('Debugger.removeBreakpoint', { breakpointId: breakpoint.id });
    breakpoints.delete(keyOf(location));
  };
}

function setBreakpoint({ scriptId, lineNumber, columnNumber }: Debugger.Location): Breakpoint | undefined {
  const location = { scriptId, lineNumber, columnNumber };
  const set = ask<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', { location, condition: HAS_STACK_LEFT });
  if (!set) return undefined;
  if (keyOf(set.actualLocation) !== keyOf(location)) {
    ask('Debugger.removeBreakpoint', { breakpointId: set.breakpointId });
    return undefined;
  }
  const breakpoint = { id: set.breakpointId, listeners: new Set<Listener>() };
  breakpoints.set(keyOf(location), breakpoint);
  return breakpoint;
}

import type { Debugger, Session } from 'node:inspector';
import { harmlessly } from '../../run';
import { load } from '../loading';

export type Script = Debugger.ScriptParsedEventDataType;
/** The stack is known only at a return. */
type Listener = (stack: Debugger.CallFrame[]) => void;

interface Breakpoint {
  id: string;
  listeners: Set<Listener>;
}

/** This throws where too little stack is left for a listener. A pause that is not answered would last for good. */
const HAS_STACK_LEFT = '(function down(depth) { return depth === 0 || down(depth - 1); })(600)';
const SIGNAL = '__countersignSignal';

const breakpoints = new Map<string, Breakpoint>();
const keyOf = (at: Debugger.Location): string => `${at.scriptId}:${at.lineNumber}:${at.columnNumber}`;
const signalling = new Map<number, boolean>();
let post: Session['post'];

/** A session in the thread that it inspects is answered before `post` returns. */
export function ask<Answer>(method: string, params: object = {}): Answer | undefined {
  let answer: Answer | undefined;
  post(method, params, (_error, result) => (answer = result as Answer));
  return answer;
}

export const textOf = ({ scriptId }: Script): string =>
  ask<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';

function notify(key: string, stack: Debugger.CallFrame[] = []): void {
  for (const listener of [...(breakpoints.get(key)?.listeners ?? [])]) harmlessly(() => listener(stack));
}

/**
 * Calls back for each script that this thread has compiled, and from now on before a new one runs. The debugger is
 * never turned off again, since V8 would then drop the counters of the project's own coverage.
 */
export function startDebugger(onScript: (script: Script) => void): void {
  const session = new (load('node:inspector') as typeof import('node:inspector')).Session();
  post = session.post.bind(session);
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => harmlessly(() => onScript(params)));
  session.on('Runtime.bindingCalled', ({ params }: { params: { payload: string } }) => notify(params.payload));
  session.on('Debugger.paused', ({ params: { callFrames } }) => {
    // A `debugger` statement pauses too.
    if (callFrames[0]?.returnValue) notify(keyOf(callFrames[0].location), callFrames);
    ask('Debugger.resume');
  });
  ask('Debugger.enable', { maxScriptsCacheSize: 0 });
}

/**
 * Gives a script's context the function that breakpoints call, and returns whether it has it. It becomes a constant
 * of the context's top scope, which unlike a global variable no code can list.
 */
export function canSignal({ executionContextId: contextId }: Script): boolean {
  if (!signalling.has(contextId)) {
    const name = `${SIGNAL}${contextId}`;
    ask('Runtime.addBinding', { name, executionContextId: contextId });
    const expression = `const ${SIGNAL} = this.${name}; delete this.${name}; typeof ${SIGNAL}`;
    const answer = ask<{ result: { value?: unknown } }>('Runtime.evaluate', { expression, contextId, silent: true });
    signalling.set(contextId, answer?.result.value === 'function');
  }
  return signalling.get(contextId) === true;
}

/**
 * Listens for a place being reached, and returns what stops that. Returns nothing if V8 cannot stop just there.
 * V8 takes one breakpoint for a place, which spots that nest have to share.
 */
export function breakAt(place: Debugger.BreakLocation, listener: Listener): (() => void) | undefined {
  const breakpoint = breakpoints.get(keyOf(place)) ?? setBreakpoint(place);
  if (!breakpoint) return undefined;
  breakpoint.listeners.add(listener);
  return () => {
    if (!breakpoint.listeners.delete(listener) || breakpoint.listeners.size > 0) return;
    ask('Debugger.removeBreakpoint', { breakpointId: breakpoint.id });
    breakpoints.delete(keyOf(place));
  };
}

/**
 * Only a return pauses, since a pause describes the whole stack and can take milliseconds. Anywhere else the condition
 * signals and then throws: after one that ends well V8 writes the frame's variables back, and a later `super()` fails.
 */
function setBreakpoint({ type, ...location }: Debugger.BreakLocation): Breakpoint | undefined {
  const key = keyOf(location);
  const condition = type === 'return' ? HAS_STACK_LEFT : `${HAS_STACK_LEFT}; ${SIGNAL}('${key}'); throw 0`;
  const set = ask<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', { location, condition });
  if (!set) return undefined;
  if (keyOf(set.actualLocation) !== key) {
    ask('Debugger.removeBreakpoint', { breakpointId: set.breakpointId });
    return undefined;
  }
  const breakpoint = { id: set.breakpointId, listeners: new Set<Listener>() };
  breakpoints.set(key, breakpoint);
  return breakpoint;
}

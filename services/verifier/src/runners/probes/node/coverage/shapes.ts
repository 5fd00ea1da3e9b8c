import type { Runtime } from 'node:inspector';
import type { Shape } from '@countersign/repo/syntax/functions/spot';
import { harmlessly } from '../../run';
import { load } from '../loading';
import { ask } from './debugger';

type Value = Runtime.RemoteObject;

const { queueMicrotask } = globalThis;
const MAX_DEPTH = 3;

/** Copies a list's first item or a plain object's first keys, since V8 would describe every one. Getters stay getters. */
const FIRST_PARTS = `function (isList) {
  const prototype = Object.getPrototypeOf(this);
  if (!isList && prototype && Object.getPrototypeOf(prototype)) return undefined;
  const parts = Object.create(null);
  for (const key of isList ? ['0'] : Object.keys(this).slice(0, 20)) {
    const part = Object.getOwnPropertyDescriptor(this, key);
    if (part) Object.defineProperty(parts, key, part);
  }
  return parts;
}`;

const propertiesOf = ({ objectId }: Value): Runtime.GetPropertiesReturnType | undefined =>
  ask('Runtime.getProperties', { objectId, ownProperties: true });

const callOn = ({ objectId }: Value, request: object): Value | undefined =>
  ask<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', { objectId, silent: true, ...request })?.result;

/** The value may belong to another context, as under Jest, so it is only ever seen through the debugger. */
export function shapeOf(value: Value | undefined, depth = 1): Shape {
  if (!value) return 'other';
  const { type, subtype, className = '' } = value;
  if (type === 'undefined' || subtype === 'null') return 'nothing';
  if (type === 'boolean' || type === 'number' || type === 'string') return type;
  if (subtype === 'typedarray' && /^(?:Buffer|Uint8Array)$/.test(className)) return 'bytes';
  const isList = subtype === 'array' && className === 'Array';
  if (depth > MAX_DEPTH || !(isList || (!subtype && className === 'Object'))) return 'other';
  const copy = callOn(value, { functionDeclaration: FIRST_PARTS, arguments: [{ value: isList }] });
  if (!copy?.objectId || copy.subtype === 'error') return 'other';
  const parts = (propertiesOf(copy)?.result ?? []).map(({ name, value }) => [name, shapeOf(value, depth + 1)] as const);
  return isList ? { list: parts.map(([, shape]) => shape) } : { dict: Object.fromEntries(parts) };
}

/** Returns whether the promise has settled. */
function reportIfFulfilled(promise: Value, report: (shape: Shape) => void): boolean {
  const slots = propertiesOf(promise)?.internalProperties ?? [];
  const slot = (name: string): Value | undefined => slots.find((each) => each.name === name)?.value;
  const state = slot('[[PromiseState]]')?.value;
  if (state === 'fulfilled') report(shapeOf(slot('[[PromiseResult]]')));
  return state !== 'pending';
}

/** A promise that waits for another is looked at again after other promises settle, at ever longer intervals. */
export function awaitShape(value: Value, report: (shape: Shape) => void): void {
  if (value.subtype !== 'promise') return report(shapeOf(value));
  if (reportIfFulfilled(value, report)) return;
  // A handler would keep a rejection from being reported as unhandled.
  const objectGroup = `awaited ${value.objectId}`;
  const kept = callOn(value, { functionDeclaration: 'function () { return this; }', objectGroup });
  if (!kept) return;
  let [settled, nextLook] = [0, 1];
  const { promiseHooks } = load('node:v8') as typeof import('node:v8');
  const stop = promiseHooks.onSettled(() => {
    if (++settled !== nextLook) return;
    queueMicrotask(() => {
      nextLook = Math.ceil(settled * 1.2);
      if (harmlessly(() => reportIfFulfilled(kept, report)) === false) return;
      stop();
      ask('Runtime.releaseObjectGroup', { objectGroup });
    });
  });
}

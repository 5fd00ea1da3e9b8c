import type { Runtime } from 'node:inspector';
import type { Shape } from '@countersign/repo/syntax/functions/spot';
import { harmlessly } from '../../run';
import { load } from '../loading';
import { ask } from './debugger';

type Value = Runtime.RemoteObject;

const { queueMicrotask } = globalThis;
const MAX_DEPTH = 3;
const KINDS = new Map<string, 'list' | 'set' | 'map' | 'dict'>([
  ['array Array', 'list'],
  ['set Set', 'set'],
  ['map Map', 'map'],
  [' Object', 'dict'],
]);

/** Copies the first item of a list or a Set, or the first keys of a Map or an object, since V8 would describe every one. Getters stay getters. */
const FIRST_PARTS = `function (kind) {
  const parts = Object.create(null);
  if (kind === 'set' || kind === 'map') {
    let left = kind === 'set' ? 1 : 20;
    for (const [key, part] of (kind === 'set' ? Set : Map).prototype.entries.call(this)) {
      if (left-- === 0) break;
      parts[typeof key === 'string' ? key : 'countersign'] = part;
    }
    return parts;
  }
  for (const key of kind === 'list' ? ['0'] : Object.keys(this).slice(0, 20)) {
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
  if (type === 'function') return type;
  if (subtype === 'promise') return { promise: 'other' };
  if (type !== 'object' || subtype === 'proxy' || depth > MAX_DEPTH) return 'other';
  const kind = KINDS.get(`${subtype ?? ''} ${className}`);
  // An instance may lead to a whole program's objects, so less is seen of it.
  const below = depth + (kind ? 1 : 2);
  // A collection of another class has a key for each of its items.
  const hasParts = kind ?? (!subtype || subtype === 'error');
  const copy = hasParts && callOn(value, { functionDeclaration: FIRST_PARTS, arguments: [{ value: kind }] });
  if (copy && (!copy.objectId || copy.subtype === 'error')) return 'other';
  const parts = (copy ? (propertiesOf(copy)?.result ?? []) : []).map(
    ({ name, value }) => [name, shapeOf(value, below)] as const,
  );
  const [items, fields] = [parts.map(([, shape]) => shape), Object.fromEntries(parts)];
  if (!kind) return { instance: { name: className, fields } };
  return { list: { list: items }, set: { set: items }, map: { map: fields }, dict: { dict: fields } }[kind];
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

import type { OperationName, Output, Parsed } from '@countersign/contracts/operations';
import type { DiscoveryService } from '@nestjs/core';
import type { Origin } from '../log/submission';
import type { Reads } from '../store/reads';

/** What a handler is given besides its input. The input's `project` has become the caller's, and is gone. */
export interface Call extends Origin {
  reads: Reads;
  /** Makes a signal that the caller has gone. Over NATS nobody can tell. */
  hungUp?(): AbortSignal;
}

export type Handler<Name extends OperationName = OperationName> = (
  input: Parsed<Name>,
  call: Call,
) => Output<Name> | Promise<Output<Name>>;

const declared = new Map<object, Map<OperationName, string>>();

/** Marks a provider's method as the handler of an operation. A command whose input is just its rule's needs none. */
export const Handles =
  <Name extends OperationName>(name: Name) =>
  <Method extends string>(prototype: Record<Method, Handler<Name>>, method: Method): void => {
    declared.set(prototype, (declared.get(prototype) ?? new Map<OperationName, string>()).set(name, method));
  };

export function discoverHandlers(discovery: DiscoveryService): Map<string, Handler> {
  const handlers = new Map<string, Handler>();
  for (const { instance } of discovery.getProviders()) {
    for (const [name, method] of (instance && declared.get(Object.getPrototypeOf(instance))) || []) {
      handlers.set(name, instance[method].bind(instance));
    }
  }
  return handlers;
}

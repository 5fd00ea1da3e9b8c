import { hashOf } from '@countersign/audit/chain';
import type { Caller } from '@countersign/contracts/actor';
import { limits } from '@countersign/contracts/limits';
import type { Operation } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import { parse } from '@countersign/contracts/parse';
import { Problem } from '@countersign/contracts/problem';
import { type RuleName, rules } from '@countersign/domain/decide';
import { notFound } from '@countersign/domain/decision';
import { startSpan } from '@countersign/runtime/tracing';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Counter } from 'prom-client';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { asProblem } from './as-problem';
import { storable } from '../log/clean';
import { discoverHandlers, type Handler } from '../operations/handles';
import { HeldInput } from './held-input';
import { currentCaller, mayCall, operationNamed } from './identity';

export interface Request {
  operation: string;
  input: unknown;
  caller: Caller;
  /** The idempotency key. */
  key?: string;
  traceparent?: string;
}

const calls = new Counter({
  name: 'countersign_calls_total',
  help: 'Calls through any door, by operation and by error code, or "ok".',
  labelNames: ['operation', 'code'],
});

/** What every door leads to: checks the caller and the input, and runs the operation. Throws only `Problem`s. */
@Injectable()
export class Calls implements OnModuleInit {
  readonly heldInput = new HeldInput();
  private handlers = new Map<string, Handler>();
  private readonly inFlight = new Map<string, number>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  onModuleInit(): void {
    this.handlers = discoverHandlers(this.discovery);
    for (const name of Object.keys(operations).filter((name) => !this.handlers.has(name))) {
      if (!(name in rules)) throw new Error(`The operation ${name} has neither a handler nor a rule.`);
      this.handlers.set(name, (input, call) => this.writer.submit(name as RuleName, input as never, call) as never);
    }
  }

  async run(request: Request): Promise<unknown> {
    const { operation: name, caller } = request;
    const operation = operationNamed(name) ?? notFound(`There is no operation ${name.slice(0, limits.nameLength)}.`);
    const span = startSpan(name, request.traceparent, { 'countersign.actor': caller.name });
    const count = this.count(caller.name, 1);
    let problem: Problem | undefined;
    try {
      if (count > limits.callsPerActor && caller.token_id !== undefined) {
        throw new Problem('E_RATE_LIMITED', `${caller.name} has ${limits.callsPerActor} calls in flight.`, {
          retry_after: 1,
        });
      }
      // A command is checked against the head in its batch. A query, or a refusal here, must know the head as well.
      if (operation.kind === 'query' || !mayCall(caller, operation)) await this.writer.sync();
      return await this.handle(operation, {
        ...request,
        caller: currentCaller(this.replica.registry, caller, name),
        traceparent: span.traceparent,
      });
    } catch (error) {
      throw (problem = asProblem(error));
    } finally {
      this.count(caller.name, -1);
      calls.inc({ operation: name, code: problem?.code ?? 'ok' });
      span.end(problem?.code);
    }
  }

  private handle(operation: Operation, { operation: name, input: given, caller, key, traceparent }: Request): unknown {
    const input = parse(operation.input, withoutNulls(operation, storable(withoutIdentity(given ?? {}, caller))));
    const keyed = key !== undefined && operation.kind === 'command' && caller.token_id !== undefined;
    const idempotency = keyed ? { key, fingerprint: fingerprintOf(name, input) } : undefined;
    return this.handlers.get(name)?.(input as never, { caller, idempotency, traceparent });
  }

  private count(name: string, change: number): number {
    const count = (this.inFlight.get(name) ?? 0) + change;
    if (count === 0) this.inFlight.delete(name);
    else this.inFlight.set(name, count);
    return count;
  }
}

/** Any call may say who it believes it is. The token decides. */
function withoutIdentity(input: unknown, caller: Caller): unknown {
  if (typeof input !== 'object' || input === null || !('agent_id' in input)) return input;
  const { agent_id, ...rest } = input;
  if (agent_id === caller.name || agent_id === undefined) return rest;
  throw new Problem(
    'E_IDENTITY_MISMATCH',
    `The token is ${caller.name}’s, and agent_id names someone else. Leave agent_id out.`,
  );
}

/** Many languages write a field that is not set as null. It counts as left out, unless null has a meaning there. */
function withoutNulls({ input: { shape } }: Operation, input: unknown): unknown {
  if (typeof input !== 'object' || input === null || !Object.values(input).includes(null)) return input;
  const isUnset = ([field, value]: [string, unknown]): boolean =>
    value === null && Object.hasOwn(shape, field) && !shape[field].safeParse(null).success;
  return Object.fromEntries(Object.entries(input).filter((entry) => !isUnset(entry)));
}

/** How long a caller waits is no part of what they ask. */
const fingerprintOf = (name: string, input: object): string =>
  hashOf(name + JSON.stringify({ ...input, wait: undefined })).slice(0, 32);

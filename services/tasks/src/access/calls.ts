import { hashOf } from '@countersign/audit/chain';
import { type Identity, isService } from '@countersign/contracts/actor';
import { limits } from '@countersign/contracts/limits';
import type { Operation } from '@countersign/contracts/operation';
import { type OperationName, operations } from '@countersign/contracts/operations';
import { parse } from '@countersign/contracts/parse';
import { Problem } from '@countersign/contracts/problem';
import { doorOf } from '@countersign/domain/access/doors';
import { heldTaskOf, holdTo } from '@countersign/domain/access/held-tokens';
import { type RuleName, rules } from '@countersign/domain/decide';
import { notFound } from '@countersign/domain/decision';
import { startSpan } from '@countersign/runtime/tracing';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Counter } from 'prom-client';
import { Writer } from '../log/writer';
import { Database } from '../store/database';
import { Reads } from '../store/reads';
import { Admissions } from './admissions';
import { asProblem } from './as-problem';
import { storable } from '../log/clean';
import { type Call, discoverHandlers, type Handler } from '../operations/handles';
import { HeldInput } from './held-input';
import { OpenWaits } from './open-waits';

export interface Request {
  operation: string;
  input: unknown;
  identity: Identity;
  /** The idempotency key. */
  key?: string;
  traceparent?: string;
  hungUp?: Call['hungUp'];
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
    private readonly admissions: Admissions,
    private readonly waits: OpenWaits,
    private readonly database: Database,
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
    const { operation: name, identity } = request;
    if (!Object.hasOwn(operations, name)) notFound(`There is no operation ${name.slice(0, limits.nameLength)}.`);
    const span = startSpan(name, request.traceparent, { 'countersign.actor': identity.name });
    const count = this.count(identity.name, 1);
    let problem: Problem | undefined;
    try {
      if (count > limits.callsPerActor && !isService(identity)) {
        throw new Problem('E_RATE_LIMITED', `${identity.name} has ${limits.callsPerActor} calls in flight.`, {
          retry_after: 1,
        });
      }
      return await this.handle(name as OperationName, request, span.traceparent);
    } catch (error) {
      throw (problem = asProblem(error));
    } finally {
      this.count(identity.name, -1);
      calls.inc({ operation: name, code: problem?.code ?? 'ok' });
      span.end(problem?.code);
    }
  }

  private async handle(name: OperationName, request: Request, traceparent?: string): Promise<unknown> {
    const { identity, key } = request;
    const [operation, door] = [operations[name] as Operation, doorOf(name)];
    await this.admissions.requireRole(identity, door, name in rules ? 'rule' : operation.kind);
    const given = storable(withoutIdentity(request.input ?? {}, identity));
    const [asked, held] = [parse(operation.input, withoutNulls(operation, given)), heldTaskOf(identity)];
    const input = held === undefined ? asked : holdTo(held, door, asked);
    const keyed = key !== undefined && operation.kind === 'command' && !isService(identity);
    const idempotency = keyed ? { key, fingerprint: fingerprintOf(name, input) } : undefined;
    const caller = await this.admissions.admit(identity, door, input);
    if ('project' in input) delete input.project;
    const reads = new Reads(this.database, caller.sight);
    const answer = this.handlers.get(name)?.(input as never, {
      caller,
      idempotency,
      traceparent,
      reads,
      hungUp: request.hungUp,
    });
    return input.wait ? this.waits.guard(caller, door, answer) : answer;
  }

  private count(name: string, change: number): number {
    const count = (this.inFlight.get(name) ?? 0) + change;
    if (count === 0) this.inFlight.delete(name);
    else this.inFlight.set(name, count);
    return count;
  }
}

/** Any call may say who it believes it is. The token decides. */
function withoutIdentity(input: unknown, { name }: Identity): unknown {
  if (typeof input !== 'object' || input === null || !('agent_id' in input)) return input;
  const { agent_id, ...rest } = input;
  if (agent_id === name || agent_id === undefined) return rest;
  throw new Problem(
    'E_IDENTITY_MISMATCH',
    `The token is ${name}’s, and agent_id names someone else. Leave agent_id out.`,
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

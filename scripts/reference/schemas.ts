import { Actor } from '@countersign/contracts/actor';
import { Claim, RecordedResult } from '@countersign/contracts/claim';
import { CloudEvent } from '@countersign/contracts/event';
import { Finding } from '@countersign/contracts/finding';
import { Notice } from '@countersign/contracts/notice';
import type { Operation, Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import { type ErrorCode, errorCodes } from '@countersign/contracts/problem';
import { Repository } from '@countersign/contracts/repository';
import { ContractStep } from '@countersign/contracts/step';
import { Task, TaskSummary } from '@countersign/contracts/task';
import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;
type Target = 'draft-7' | 'draft-2020-12';

/** What an actor can call: the same over HTTP and NATS. */
export const publicOperations = Object.entries(operations as Operations).filter(
  (entry): entry is [string, Operation & { route: string }] => entry[1].route !== undefined,
);

export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(errorCodes) as ErrorCode[]),
  detail: z.string(),
  errors: z.array(z.object({ detail: z.string(), pointer: z.string() })).optional(),
  findings: z.array(Finding).optional(),
  retry_after: z.number().optional(),
});

const SHARED = {
  Actor,
  Claim,
  CloudEvent,
  ContractStep,
  Finding,
  Notice,
  Problem,
  RecordedResult,
  Repository,
  Task,
  TaskSummary,
};

/** The bounds of a safe integer say nothing to a reader, and an answer may gain fields. */
function tidy(schema: JsonSchema, isAnswer: boolean): void {
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (isAnswer && schema.additionalProperties === false) delete schema.additionalProperties;
}

const bare = ({ $schema, $id, id, ...schema }: JsonSchema): JsonSchema => schema;

export const inputSchema = (schema: z.ZodType, target: Target): JsonSchema =>
  bare(z.toJSONSchema(schema, { io: 'input', target, override: ({ jsonSchema }) => tidy(jsonSchema, false) }));

/** The `components.schemas` of a document, in which what several answers share is written once. */
export class Components {
  private readonly registry = z.registry<{ id: string }>();

  constructor(private readonly target: Target) {
    for (const [id, schema] of Object.entries(SHARED)) this.refer(id, schema);
  }

  refer(id: string, schema: z.ZodType): { $ref: string } {
    if (!this.registry.has(schema)) this.registry.add(schema, { id });
    return { $ref: `#/components/schemas/${this.registry.get(schema)?.id}` };
  }

  schemas(): Record<string, JsonSchema> {
    const { schemas } = z.toJSONSchema(this.registry, {
      target: this.target,
      uri: (id) => `#/components/schemas/${id}`,
      override: ({ jsonSchema }) => tidy(jsonSchema, true),
    });
    return Object.fromEntries(Object.entries(schemas).map(([id, schema]) => [id, bare(schema)]));
  }
}

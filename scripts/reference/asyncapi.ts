import { CloudEvent, eventData } from '@countersign/contracts/event';
import { subjects } from '@countersign/contracts/subjects';
import { ConsumerRequest, Envelope, OpenedConsumer } from '@countersign/messaging/envelope';
import { KEY_HEADER, SIGNATURE_HEADER } from '@countersign/messaging/signing';
import manifest from '../../package.json' with { type: 'json' };
import { Components, inputSchema, type JsonSchema, Problem, publicOperations } from './schemas';

const TARGET = 'draft-7';

function signedCalls(): object {
  const payload = inputSchema(Envelope, TARGET);
  const calls = payload.properties?.calls as JsonSchema;
  const oneOf = publicOperations.map(([name, { summary, input }]) => ({
    title: name,
    description: summary,
    properties: { operation: { const: name }, input: inputSchema(input, TARGET) },
  }));
  calls.items = { ...(calls.items as JsonSchema), oneOf };
  const properties = {
    [KEY_HEADER]: { type: 'string', description: 'The first 16 hex digits of the token’s SHA-256.' },
    [SIGNATURE_HEADER]: {
      type: 'string',
      description: 'Ed25519 over `countersign-v1\\n`, the subject, `\\n` and the body, in base64url.',
    },
  };
  return { headers: { type: 'object', required: Object.keys(properties), properties }, payload };
}

function outcomes(components: Components): object {
  const results = new Set(
    publicOperations.map(([name, { output }]) => components.refer(`${name}.output`, output).$ref),
  );
  const properties = {
    id: { type: 'string', description: 'The call’s id. Absent when the message could not be read.' },
    result: { anyOf: [...results].map(($ref) => ({ $ref })) },
    problem: components.refer('Problem', Problem),
  };
  return {
    payload: {
      type: 'object',
      required: ['outcomes'],
      properties: { outcomes: { type: 'array', items: { type: 'object', properties } } },
    },
  };
}

export function asyncapi(): object {
  const components = new Components(TARGET);
  const events = Object.entries(eventData).map(([type, data]) => {
    const own = { properties: { type: { const: type }, data: components.refer(`${type}.data`, data) } };
    return [
      type,
      {
        contentType: 'application/cloudevents+json',
        payload: { allOf: [components.refer('CloudEvent', CloudEvent), own] },
      },
    ] as const;
  });
  const calls = { calls: { $ref: '#/components/messages/calls' } };
  const answered = (channel: string, summary: string): object => ({
    action: 'receive',
    summary,
    channel: { $ref: `#/channels/${channel}` },
    reply: { address: { location: '$message.payload#/reply_to' }, channel: { $ref: '#/channels/inbox' } },
  });
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'Countersign',
      version: manifest.version,
      description: 'The tasks service, as an orchestrator reaches it over NATS.',
    },
    defaultContentType: 'application/json',
    channels: {
      requests: { address: subjects.requests, messages: calls },
      commands: { address: subjects.commands, messages: calls },
      inbox: {
        address: null,
        description: 'A subject under `_INBOX.USER`, for the caller’s NATS user.',
        messages: { outcomes: outcomes(components) },
      },
      consumers: {
        address: subjects.consumer('{project}'),
        parameters: { project: { description: 'One that the caller’s NATS user hears.' } },
        messages: { request: { payload: components.refer('ConsumerRequest', ConsumerRequest) } },
      },
      consumer: {
        address: null,
        description: 'The request’s reply subject. A refusal is `{problem}`.',
        messages: { opened: { payload: components.refer('OpenedConsumer', OpenedConsumer) } },
      },
      events: {
        description: `An orchestrator with a user of its own hears them on ${subjects.projectEvent('PROJECT', 'NOUN.VERB', 'TASK')}.`,
        address: subjects.event('{noun}.{verb}', '{task_id}'),
        parameters: {
          noun: { description: 'The first half of the event’s type.' },
          verb: { description: 'The second half.' },
          task_id: { description: '`_` for an event about no task.' },
        },
        messages: Object.fromEntries(events),
      },
    },
    operations: {
      request: answered('requests', 'Calls by request and reply.'),
      command: answered('commands', 'Calls that wait in JetStream, in order, until tasks takes them.'),
      openConsumer: {
        action: 'receive',
        summary: 'Makes the durable consumer of an orchestrator with a user of its own.',
        channel: { $ref: '#/channels/consumers' },
        reply: { channel: { $ref: '#/channels/consumer' } },
      },
      publishEvent: {
        action: 'send',
        summary: 'Every event, with its position as its sequence in the stream.',
        channel: { $ref: '#/channels/events' },
      },
    },
    components: { messages: { calls: signedCalls() }, schemas: components.schemas() },
  };
}

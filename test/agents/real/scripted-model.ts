// A model that follows a script, in the four protocols that the agents' CLIs speak.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export type Reply = { say: string } | { tool: string; input: object };

export interface Request {
  /** Every string of the conversation and the system prompt. */
  text: string;
  tools: string[];
}

type Events = (reply: Reply, id: string) => object[];

const anthropic: Events = (reply, id) => {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta, stop_reason] =
    'say' in reply
      ? [{ type: 'text', text: '' }, { type: 'text_delta', text: reply.say }, 'end_turn']
      : [
          { type: 'tool_use', id, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
          'tool_use',
        ];
  return [
    {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
};

const responses: Events = (reply, id) => {
  const item =
    'say' in reply
      ? { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: reply.say }] }
      : { type: 'function_call', call_id: id, name: reply.tool, arguments: JSON.stringify(reply.input) };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
  ];
};

const chat: Events = (reply, id) => {
  const chunk = { id, object: 'chat.completion.chunk', created: 1, model: 'scripted' };
  const call = 'tool' in reply && { name: reply.tool, arguments: JSON.stringify(reply.input) };
  const delta =
    'say' in reply ? { content: reply.say } : { tool_calls: [{ index: 0, id, type: 'function', function: call }] };
  return [
    { ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason: null }] },
    {
      ...chunk,
      choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    },
  ];
};

const gemini: Events = (reply) => {
  const part = 'say' in reply ? { text: reply.say } : { functionCall: { name: reply.tool, args: reply.input } };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
};

const PROTOCOLS: [RegExp, Events][] = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent/, gemini],
];

/** The strings in a value, or only those under this key. */
const stringsIn = (value: unknown, key?: string): string[] =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([name, inner]) =>
    typeof inner === 'string' && name === (key ?? name) ? inner : stringsIn(inner, key),
  );

/** It is also the CLIs' proxy, and refuses whatever they would send to another host. */
export async function startModel(answer: (request: Request) => Reply | Promise<Reply>) {
  const requests: Request[] = [];
  const server = createServer(async (incoming, response) => {
    const [body, url = ''] = [await text(incoming), incoming.url];
    const events = PROTOCOLS.find(([path]) => url.startsWith('/') && path.test(url))?.[1];
    if (!events || incoming.method !== 'POST') return void response.writeHead(404).end('{}');
    const { tools, ...rest } = JSON.parse(body);
    const request = { text: stringsIn(rest).join('\n'), tools: stringsIn(tools, 'name') };
    const id = `call_${requests.push(request)}`;
    const reply = await answer(request);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events(reply, id))
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end(events === chat ? 'data: [DONE]\n\n' : '');
  });
  server.on('connect', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    stop: () => void server.close().closeAllConnections(),
  };
}

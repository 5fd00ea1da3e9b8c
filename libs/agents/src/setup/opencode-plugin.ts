import type { Moment } from '../hook-protocol';

/**
 * OpenCode has no hooks that run a command, so this plugin runs `hooks` with the input that Claude Code would give them.
 * `mcp` starts the MCP server. OpenCode 2 calls `setup`, and OpenCode 1 calls `server`.
 */
export const opencodePlugin = (hooks: Partial<Record<Moment, string>>, mcp?: string[]): string => `\
// Written by countersign init, which replaces this file.
import { exec } from 'node:child_process';

const HOOKS = ${JSON.stringify(hooks, null, 2)};
const MCP = ${JSON.stringify(mcp && { type: 'local', command: mcp })};

const hook = (moment, input) =>
  new Promise((resolve) => {
    const child = exec(HOOKS[moment], { cwd: input.cwd }, (error, stdout) =>
      resolve(error ? JSON.stringify({ tell: \`Countersign: UNVERIFIED. \${error.message}\` }) : stdout),
    );
    child.stdin.on('error', () => {}).end(JSON.stringify(input));
  }).then((answer) => JSON.parse(answer || '{}'));

const textOf = (parts = []) => parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : [])).join('\\n');

/** By session, what the agent was told as its turn started. */
const contexts = new Map();

/** OpenCode loads both the person's copy of this plugin and the repository's, and only a folder's first copy fires. */
function join(cwd) {
  const [copies, own] = [(globalThis.countersignCopies ??= new Set()), { cwd }];
  copies.add(own);
  async function fire(moment, { id, parentID }, fields) {
    // A subagent's session is part of its parent's turn.
    if (parentID || [...copies].find((copy) => copy.cwd === cwd) !== own) return {};
    const answer = await hook(moment, { session_id: id, cwd, ...fields });
    if (answer.context) contexts.set(id, answer.context);
    return answer;
  }
  return { fire, leave: () => void copies.delete(own) };
}

async function setup({ session, mcp, location }) {
  const { fire, leave } = join(location.directory);
  const find = (sessionID) => session.get({ sessionID });
  // A message that is added before the session is idle would start the model again.
  const tell = (sessionID, text) =>
    void (text && session.wait({ sessionID }).then(() => session.synthetic({ sessionID, text, description: text, resume: false })).catch(() => {}));

  if (MCP) await mcp.transform((servers) => servers.get('countersign') ?? servers.set('countersign', MCP));
  await session.hook('prompt', async ({ sessionID, prompt }) => {
    tell(sessionID, (await fire('start', await find(sessionID), { prompt: prompt.text })).tell);
  });
  await session.hook('context', ({ sessionID, system }) => {
    if (contexts.has(sessionID)) system.push({ type: 'text', text: contexts.get(sessionID) });
  });
  await session.hook('experimental.idle', async ({ sessionID, background }) => {
    const last = (await session.context({ sessionID })).findLast(({ type }) => type === 'assistant');
    const background_tasks = background.map(({ kind }) => ({ type: kind }));
    const answer = await fire('stop', await find(sessionID), { last_assistant_message: textOf(last?.content), background_tasks });
    if (answer.block) await session.synthetic({ sessionID, text: answer.block, description: 'Countersign sent the agent back.' });
    tell(sessionID, answer.tell);
  });
  return leave;
}

async function server({ client, directory }) {
  const { fire, leave } = join(directory);
  const find = async (id) => (await client.session.get({ path: { id } })).data;
  const tell = (message) => message && client.tui.showToast({ body: { message, variant: 'info', duration: 20_000 } });
  let [stopped, isLeaving] = [Promise.resolve(), false];

  async function stop(id) {
    const { info, parts } = (await client.session.messages({ path: { id } })).data.at(-1);
    const status = info.error || info.role !== 'assistant' ? 'aborted' : 'completed';
    const { block, tell: message } = await fire('stop', await find(id), { last_assistant_message: textOf(parts), status });
    // \`opencode run\` ends its session without waiting for a plugin, so the agent cannot go on.
    if (isLeaving) return void ((block ?? message) && console.error(block ? \`Countersign: UNVERIFIED. \${block}\` : message));
    const model = { providerID: info.providerID, modelID: info.modelID };
    const body = { agent: info.agent, model, parts: [{ type: 'text', text: block, synthetic: true }] };
    if (block) await client.session.promptAsync({ path: { id }, body });
    await tell(message);
  }

  return {
    async config(config) {
      if (MCP) config.mcp = { countersign: MCP, ...config.mcp };
    },
    async 'chat.message'({ sessionID }, { parts }) {
      if (parts.every(({ synthetic }) => synthetic)) return;
      await stopped;
      await tell((await fire('start', await find(sessionID), { prompt: textOf(parts) })).tell);
    },
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      if (contexts.has(sessionID)) system.push(contexts.get(sessionID));
    },
    async event({ event: { type, properties } }) {
      if (type === 'session.idle') stopped = stopped.then(() => stop(properties.sessionID)).catch(console.error);
    },
    async dispose() {
      isLeaving = true;
      await stopped;
      leave();
    },
  };
}

export default { id: MCP ? 'countersign' : 'countersign-everywhere', setup, server };
`;

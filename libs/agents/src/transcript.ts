// Reads the records that agents log of a session. Their shapes differ and change, so only what they share is looked for.
import { jsonOf } from './presets';

type Fields = Record<string, unknown>;

export interface Calls {
  count: number;
  /** As the editing tools were given them. */
  paths: string[];
  commands: string[];
  /** The calls that start a subagent in the same work tree. */
  delegations: string[];
}

/** A tool that neither list names is taken to be able to change any file. */
const READS = new Set(
  `read grep glob ls rg view view_image read_file read_many_files list_directory search_file_content grep_search
  webfetch websearch web_fetch web_search google_web_search toolsearch askuserquestion ask_user report_intent
  todowrite todo_write write_todos update_plan taskcreate taskupdate tasklist taskget`.split(/\s+/),
);
const EDITS = new Set('edit multiedit notebookedit write write_file replace strreplace create apply_patch'.split(' '));
const PATCHED = /\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|\r?\n)/g;

const fieldsOf = (value: unknown): Fields => Object(value) as Fields;

/** A file of JSON lines, or one JSON document that lists the messages. */
export function recordsIn(text: string): unknown[] {
  const { messages } = fieldsOf(jsonOf(text));
  return Array.isArray(messages) ? messages : text.split('\n').flatMap((line) => jsonOf(line) ?? []);
}

/** Every agent logs a call as an object with the tool's name and its input. */
export function callsIn(value: unknown, calls: Calls = { count: 0, paths: [], commands: [], delegations: [] }): Calls {
  if (typeof value !== 'object' || value === null) return calls;
  const fields = fieldsOf(value);
  const [name, input] = [fields.name ?? fields.toolName, fields.input ?? fields.args ?? fields.arguments];
  if (typeof name !== 'string' || input === undefined) {
    for (const inner of Object.values(fields)) callsIn(inner, calls);
    return calls;
  }
  calls.count++;
  if (READS.has(name.toLowerCase())) return calls;
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  if (/^(?:agent|task)$/i.test(name) && !text.includes('worktree')) {
    calls.delegations.push(text);
    return calls;
  }
  const { file_path, notebook_path, path } = fieldsOf(jsonOf(text));
  const isEdit = EDITS.has(name.toLowerCase());
  const given = isEdit ? [file_path, notebook_path, path].filter((each) => typeof each === 'string') : [];
  const paths = given.length > 0 ? given : [...text.matchAll(PATCHED)].map(([, patched = '']) => patched);
  calls.paths.push(...paths);
  if (!isEdit || paths.length === 0) calls.commands.push(text);
  return calls;
}

const textOf = (content: unknown): string =>
  [content]
    .flat()
    .map((part) => (typeof part === 'string' ? part : (fieldsOf(part).text ?? '')))
    .join('');

/**
 * The message that ended the turn, for agents whose hooks do not give it. It is empty if the log has messages and that
 * one is not written yet, and undefined if it has none that we know.
 */
export function lastMessageIn(records: unknown[]): string | undefined {
  const last = records.findLast((record) => {
    const { type, role, data, agentId } = fieldsOf(record);
    const isSubagents = agentId ?? fieldsOf(data).parentToolCallId;
    return (
      (role !== undefined || ['gemini', 'assistant.message', 'user.message'].includes(type as string)) && !isSubagents
    );
  });
  if (!last) return undefined;
  const { type, role, data, message, content = fieldsOf(data ?? message).content } = fieldsOf(last);
  return type === 'user.message' || role === 'user' || callsIn(last).count > 0 ? '' : textOf(content);
}

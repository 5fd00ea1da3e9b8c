import type { Edit } from '../brief';

// Coverage cannot show which tests would have run a function that another test has replaced, or has had the code go
// around. So the changed lines of a file of tests are read for signs of that. A false sign only costs a run.

const ASSIGNS_TO_MEMBER =
  /(?<![\w.])(?!(?:self|this)\.\w+ ?=)[\w$]+(?:\([^()\n]*\))?(?:\.[\w$]+|\[[^\n\]]+\])+\s*(?:\|\||\?\?|[-+|])?=(?![=>])/;
const REPLACES =
  /(?<!monkeypatch\.)\b(?:setattr|delattr|setitem)\(|\b(?:assign|definePropert\w+|setPrototypeOf|stub|replace|method|doMock|mock|start|reload|exec|eval|globals|vars)\(|\b(?:__dict__|modules|Reflect|del|delete)\b/;
const WRITES = /write|mkdir|copy|rename|symlink|append\w*File|Create|spawn|exec/i;
const OF_RESPONSES = /\bhttp\.ResponseWriter\b|(?<![\w.])(\w+)\.Write(?:Header)?\(/g;

const CALL_AS_STATEMENT = /^\s*(?:await )?([\w$]+)(?:\.[\w$]+)*\(.*(?<!,)$/;
const IMPORTS = /^\s*(?:import|from)\b[^(\n{]*(?:\([^)]*\)|\{[^}]*\})?.*|^.*\brequire\(.*/gm;
const OF_RUNNERS = /^(?:assert\w*|expect|should|describe|context|suite|it|test|pytest|unittest)$/;
const EXPECTS_ERROR = /raises|warns/i;
const LONGEST_LINE = 1000;

/** The lines that only one side has, each with the line before it. */
function changedLines({ before = '', after = '' }: Partial<Edit>): [line: string, previous: string][] {
  const [old = [], now = []] = [before, after].map((text) => text.split(/\r?\n/));
  const only = (lines: string[], other: Set<string>): [string, string][] =>
    lines.flatMap((line, at) => (other.has(line) ? [] : [[line.slice(0, LONGEST_LINE), lines[at - 1] ?? '']]));
  return [...only(old, new Set(now)), ...only(now, new Set(old))];
}

/** Whether a changed line assigns to something that others can reach, or calls something imported for its effect. */
export function mayAlterProcess(edit: Partial<Edit> = {}): boolean {
  const imported = new Set(
    `${edit.before}\n${edit.after}`
      .match(IMPORTS)
      ?.join(' ')
      .match(/[\w$]+/g),
  );
  return changedLines(edit).some(([line, previous]) => {
    const [, callee = ''] = CALL_AS_STATEMENT.exec(line) ?? [];
    const isForEffect = imported.has(callee) && !OF_RUNNERS.test(callee) && !EXPECTS_ERROR.test(previous);
    return isForEffect || ASSIGNS_TO_MEMBER.test(line) || REPLACES.test(line);
  });
}

/** Whether a Go file binds this name to nothing but the responses of handlers. */
function isResponse(name: string, text: string): boolean {
  const bound = `\\b${name}(?:, \\w+)*(?: :?= (?!httptest\\.NewRecorder\\()| (?!http\\.ResponseWriter\\b)[\\w*])`;
  return text.includes(`${name} http.ResponseWriter`) && !new RegExp(bound).test(text);
}

/** Whether a changed line may write a file. What a Go handler writes to its response is none. */
export function mayLeaveFiles(edit: Partial<Edit> = {}): boolean {
  const text = `${edit.before}\n${edit.after}`;
  const responses = new Map<string, boolean>();
  function unlessResponse(words: string, name?: string): string {
    if (name && !responses.has(name)) responses.set(name, isResponse(name, text));
    return !name || responses.get(name) ? '' : words;
  }
  return changedLines(edit).some(([line]) => WRITES.test(line.replace(OF_RESPONSES, unlessResponse)));
}

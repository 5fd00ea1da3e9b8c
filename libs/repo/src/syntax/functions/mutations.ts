import { insideParentheses } from '../language';
import { childIn, descendants, enclosing, type SyntaxNode } from '../parse';
import { ancestry, type Constant, type Definition, type Dialect, isBlock, isCall, partsOf } from './dialect';
import { insertAt, type Splice } from './splice';
import { isIncidental } from './untested';

export interface Mutation {
  /** The expression or statement that it changes. */
  node: SyntaxNode;
  /** The operator or literal, if it changes no more than that. */
  token?: SyntaxNode;
  splices: Splice[];
  was: string;
  shown: string;
}

interface Context {
  dialect: Dialect;
  definition: Definition;
  statement: SyntaxNode;
  /** The nodes of the statement that a test is expected to depend on. */
  parts: SyntaxNode[];
  /** Whether it holds no other statement. */
  isSimple: boolean;
  firstMention(name: string): SyntaxNode | undefined;
  /** What can be returned in its place. */
  constants(): Constant[];
}

type Mutate = (node: SyntaxNode, context: Context) => Mutation | undefined;

const shifted = new Map(Object.entries({ '<': '<=', '<=': '<', '>': '>=', '>=': '>' }));
const swapped = new Map(Object.entries({ '&&': '||', '||': '&&', and: 'or', or: 'and' }));
const arithmetic = new Map(Object.entries({ '+': '-', '-': '+', '*': '/', '/': '*', '//': '*', '%': '*' }));
const opposites: [string, string][] = [
  ['==', '!='],
  ['===', '!=='],
  ['is', 'is not'],
  ['<', '>='],
  ['>', '<='],
];
const negated = new Map([...opposites, ...opposites.map(([one, other]): [string, string] => [other, one])]);
const flipped = new Map(Object.entries({ true: 'false', false: 'true', True: 'False', False: 'True' }));

const assignment =
  /^((augmented_)?assignment(_expression)?|compound_assignment_expr|update_expression|(assignment|inc|dec)_statement)$/;
const loop = /^(while|do|for)_(statement|expression)$/;

const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
const short = (text: string, most = 60): string =>
  flat(text).length > most ? `${flat(text).slice(0, most - 1)}…` : flat(text);
const shortEnd = (text: string, most: number): string =>
  flat(text).length > most ? `…${flat(text).slice(1 - most)}` : flat(text);

function unwrapped(node: SyntaxNode): SyntaxNode {
  const inside = insideParentheses(node);
  return inside ? unwrapped(inside) : node;
}

const replaced = (node: SyntaxNode, text: string): Mutation => ({
  node,
  splices: [{ start: node.start, end: node.end, text }],
  was: short(node.text),
  shown: short(text),
});

interface Binary {
  node: SyntaxNode;
  left: SyntaxNode;
  token: SyntaxNode;
  right: SyntaxNode;
}

function binary(node: SyntaxNode): Binary | undefined {
  if (!/^(binary_expression|(binary|boolean|comparison)_operator)$/.test(node.type)) return undefined;
  const [left, right, further] = partsOf(node);
  const token = childIn(node, 'operator') ?? childIn(node, 'operators');
  return left && token && right && !further ? { node, left, token, right } : undefined;
}

const operators =
  (table: Map<string, string>, tells: (found: Binary, context: Context) => boolean = () => true): Mutate =>
  (node, context) => {
    const found = binary(node);
    const text = found && table.get(flat(found.token.text));
    if (!found || !text || !tells(found, context)) return undefined;
    const { left, token, right } = found;
    const show = (operator: string): string => `${shortEnd(left.text, 28)} ${flat(operator)} ${short(right.text, 28)}`;
    // The spaces keep `a+-b` from becoming `a--b`.
    const splices = [{ start: token.start, end: token.end, text: token.end === right.start ? `${text} ` : text }];
    return { node, token, splices, was: show(token.text), shown: show(text) };
  };

/** Where a branch takes the greater or the lesser of the two, it makes no difference which it takes of equals. */
function hasBoundary({ node, left, right }: Binary): boolean {
  const choice = enclosing(node, /^(if_(statement|expression)|elif_clause|(ternary|conditional)_expression)$/);
  const branch = childIn(choice, 'consequence') ?? partsOf(choice)[0];
  const taken = branch?.text.replace(/^\{|\}$|[\s;]|\breturn\b/g, '');
  const [a, b] = [left, right].map(({ text }) => text.replace(/\s/g, ''));
  if ([a, b, `${a}=${b}`, `${b}=${a}`, `-${a}`, `${a}=-${a}`].includes(taken)) return false;
  // Rust warns that an unsigned number is never below zero, and reads `<` after a cast as part of the type.
  const isRust = ancestry(node).some(({ type }) => /^(function|static|const)_item$/.test(type));
  return !isRust || (a !== '0' && b !== '0' && !left.text.includes(' as '));
}

/** `a || []` only gives a default. `a != 1 || a != 2` always holds, and `go vet` refuses it. */
function isOfTwoThings({ left, right }: Binary): boolean {
  if (/string$|^(number|integer|array|list|object|dictionary|null|none|undefined)$/.test(right.type)) return false;
  const compared = (side: SyntaxNode): string[] =>
    descendants(side).flatMap((part) => {
      const found = binary(part);
      return found && /^[!=]=/.test(found.token.text) ? [found.left.text] : [];
    });
  const lefts = compared(left);
  return !compared(right).some((text) => lefts.includes(text));
}

function advancesLoop(statement: SyntaxNode): boolean {
  const effect = effectOf(statement);
  const target = effect && assignment.test(effect.type) ? partsOf(effect)[0]?.text : undefined;
  return (
    !!target &&
    ancestry(statement).some((above) => {
      const head = loop.test(above.type) ? partsOf(above).filter(({ field }) => field !== 'body') : [];
      return head.flatMap((part) => descendants(part)).some(({ text }) => text === target);
    })
  );
}

function isOfNumbers({ node, token, right }: Binary, { statement, constants }: Context): boolean {
  let whole = node;
  while (whole.parent && binary(whole.parent)?.token.text === token.text) whole = whole.parent;
  const operandsOf = (part: SyntaxNode): SyntaxNode[] => (binary(part) ? partsOf(part).flatMap(operandsOf) : [part]);
  const operands = operandsOf(whole);
  const mayJoin = token.text === '+' && constants()[0]?.value.startsWith('"');
  if (mayJoin && !operands.some(({ text }) => /^\d/.test(text))) return false;
  const isNeutral = right.text === (/[+-]/.test(token.text) ? '0' : '1');
  return !isNeutral && !advancesLoop(statement) && !operands.some(({ type }) => /string|^(list|tuple)/.test(type));
}

function isCondition(node: SyntaxNode): boolean {
  const { field, parent, named } = node;
  if (parent?.type === 'conditional_expression') return node === partsOf(parent)[1];
  return named && (field === 'condition' || parent?.type === 'if_clause') && !/^(let_|empty_|comment)/.test(node.type);
}

const negateCondition: Mutate = (condition, { dialect }) => {
  const node = unwrapped(condition);
  if (!isCondition(condition) || flipped.has(node.text)) return undefined;
  const [operand] = partsOf(node);
  if (operand && node.children[0]?.text === dialect.not.trim()) {
    const inner = unwrapped(operand);
    return replaced(node, inner.text.includes('\n') ? operand.text : inner.text);
  }
  const isTight = isCall(node) || /^(identifier|attribute|(member|selector|field)_expression)$/.test(node.type);
  return replaced(node, dialect.not + (isTight ? node.text : `(${node.text})`));
};

/** The call or assignment that is all of a statement. */
function effectOf(statement: SyntaxNode): SyntaxNode | undefined {
  if (statement.type.endsWith('_statement') && assignment.test(statement.type)) return statement;
  let inner = statement.type === 'expression_statement' ? partsOf(statement)[0] : undefined;
  while (inner && /^(await|(await|try)_expression)$/.test(inner.type)) inner = partsOf(inner)[0];
  return inner && (isCall(inner) || assignment.test(inner.type)) ? inner : undefined;
}

/** Without its first assignment a variable of Python's does not exist, which any test would notice. */
function declaresVariable(effect: SyntaxNode, { dialect, firstMention }: Context): boolean {
  const [target] = partsOf(effect);
  if (effect.type !== 'assignment' || !target || /^(attribute|subscript)$/.test(target.type)) return false;
  return target.type !== 'identifier' || (firstMention(target.text) === target && !!dialect.scopeOf?.(target));
}

const removeStatement: Mutate = (node, context) => {
  const { statement, parts, dialect } = context;
  const effect = node === statement ? effectOf(node) : undefined;
  if (!effect || !parts.includes(effect) || /^(super\s*\(|_ =)/.test(effect.text)) return undefined;
  if (isIncidental(effect) || advancesLoop(node) || declaresVariable(effect, context)) return undefined;
  return { node, splices: dialect.remove(node), was: short(node.text.replace(/;$/, '')), shown: '' };
};

const flipTruth: Mutate = (node) => {
  const text = /^(true|false|boolean_literal)$/.test(node.type) && flipped.get(node.text);
  const isEndless = ancestry(node).some((above) => above.field === 'condition' && unwrapped(above) === node);
  return text && node.named && !isEndless ? { ...replaced(node, text), token: node } : undefined;
};

const changeNumber: Mutate = (node, { statement }) => {
  if (!/^(number|integer|float|(int|integer|float)_literal)$/.test(node.type) || node.field === 'field')
    return undefined;
  const [, whole, fraction = ''] = /^(0|[1-9]\d{0,14})(\.\d+)?$/.exec(node.text) ?? [];
  if (!whole || advancesLoop(statement)) return undefined;
  // One more than 255 or the like may not fit the type.
  const isGreatest = Number(whole) > 100 && Number.isInteger(Math.log2(Number(whole) + 1));
  return { ...replaced(node, `${Number(whole) + (isGreatest ? -1 : 1)}${fraction}`), token: node };
};

/** A block of Rust's gives the value of its last expression. */
function isResult(node: SyntaxNode, body: SyntaxNode): boolean {
  const { parent } = node;
  if (node === body || !parent) return node === body;
  if (node.text.endsWith(';') || (isBlock(parent) && node !== partsOf(parent).at(-1))) return false;
  const passesOn = /^(block|expression_statement|else_clause|match_(arm|block)|(if|match)_expression)$/;
  return passesOn.test(parent.type) && isResult(parent, body);
}

const changeResult: Mutate = (node, { statement, definition, dialect, isSimple, constants }) => {
  if (node !== statement || !isSimple) return undefined;
  const inner = node.type === 'expression_statement' ? (partsOf(node)[0] ?? node) : node;
  const isReturn = /^return_(statement|expression)$/.test(inner.type);
  const result = isReturn
    ? partsOf(inner)[0]
    : !node.type.endsWith('_statement') && isResult(node, definition.body) && node;
  if (!result) return undefined;
  // Most types have no default, and a mutant that does not build has cost a build for nothing.
  const constant = constants().find(
    ({ value }) => value && value !== flat(result.text) && !value.includes('Default::'),
  );
  const splices = constant && dialect.leaveAt(node, constant, dialect.guard.on, definition.source);
  return splices && { node, splices, was: short(result.text), shown: short(constant.value) };
};

const changeString: Mutate = (node) => {
  const [quote] = node.children;
  if (!quote || !/^((template_)?string|(interpreted_)?string_literal)$/.test(node.type)) return undefined;
  const shown = short(`${quote.text}X${node.text.slice(quote.text.length)}`);
  return { node, token: node, splices: [insertAt(quote.end, 'X')], was: short(node.text), shown };
};

/** The ways to change one part of a statement, the most telling first. */
export const mutations: Mutate[] = [
  operators(shifted, hasBoundary),
  operators(swapped, isOfTwoThings),
  operators(negated),
  negateCondition,
  operators(arithmetic, isOfNumbers),
  removeStatement,
  flipTruth,
  changeNumber,
  changeResult,
  changeString,
];

import { childIn, descendants, enclosing, type SyntaxNode } from '../parse';
import { type Dialect, isBlock, isCall, partsOf } from './dialect';

const member = /^((member|selector|field)_expression|attribute)$/;
const binding =
  /^(variable_declarator|pair|assignment(_expression)?|\w*field_definition|keyword_argument|var_spec|keyed_element|(static|const|mod)_item|\w*class_(declaration|definition))$/;
const passesOn = /^((parenthesized|as|satisfies|ternary|conditional)_expression|expression_list)$/;
const testing = /^(Deno\.)?(test|it|describe|suite|bench|(before|after)(Each|All)?)\b/;

/** In a chain of calls these say what the rest of it is about. */
const subject = /^(command|route)$/;

const calleeOf = (call: SyntaxNode | undefined): SyntaxNode | undefined => partsOf(call)[0];

function isCalledAtOnce(node: SyntaxNode): boolean {
  const { parent, field } = node;
  if (!parent) return false;
  if (isCall(parent)) return node === calleeOf(parent);
  const isForwarded = field === 'object' && /^(call|apply)$/.test(childIn(parent, 'property')?.text ?? '');
  return (parent.type === 'parenthesized_expression' || isForwarded) && isCalledAtOnce(parent);
}

/** Whether a function only gives a scope to code that runs as the module loads, as an IIFE or a UMD factory does. */
export function isWrapper(node: SyntaxNode): boolean {
  if (node.parent?.type === 'parenthesized_expression' && isWrapper(node.parent)) return true;
  const callee = node.parent?.field === 'arguments' ? calleeOf(node.parent.parent) : undefined;
  return isCalledAtOnce(node) || /^(define$|\(?\s*function\b)/.test(callee?.text ?? '');
}

/** The function that gives this one as its result, if any does. */
export function returnerOf(node: SyntaxNode, dialect: Dialect): SyntaxNode | undefined {
  const { parent, field } = node;
  if (!parent) return undefined;
  if (parent.type === 'return_statement') return enclosing(parent, dialect.functions);
  if (/^(arrow_function|lambda)$/.test(parent.type)) return field === 'body' ? parent : undefined;
  // Go converts a function to a named type, such as `http.HandlerFunc`, by what looks like a call.
  const isConverted =
    node.type === 'func_literal' &&
    parent.type === 'argument_list' &&
    partsOf(parent).length === 1 &&
    /(Handler|^[A-Za-z]+)Func$/.test(calleeOf(parent.parent)?.text ?? '');
  if (isConverted) return parent.parent && returnerOf(parent.parent, dialect);
  return passesOn.test(parent.type) ? returnerOf(parent, dialect) : undefined;
}

interface Link {
  name: string;
  /** If it is called: its first argument where that is a string, and else ''. */
  label?: string;
}

function chainOf(node: SyntaxNode | undefined): Link[] {
  const parts = partsOf(node);
  if (node && member.test(node.type)) return [...chainOf(parts[0]), { name: parts.at(-1)?.text ?? '' }];
  if (!node || !isCall(node)) return [{ name: /^[\w$:]+$/.exec(node?.text ?? '')?.[0] ?? '…' }];
  const chain = chainOf(parts[0]);
  const { name = '' } = chain.pop() ?? {};
  const [first] = partsOf(childIn(node, 'arguments'));
  const text = first?.type.includes('string') && !first.text.includes('\n') ? first.text.slice(1, -1) : undefined;
  // The arguments that a command takes follow its name.
  const label = text === undefined ? '' : `'${name === 'command' ? text.split(' ')[0] : text}'`;
  return [...chain, { name, label }];
}

/** Options and the like are left out, so that the name stays when they change. */
function nameOfCall(call: SyntaxNode): string {
  const chain = chainOf(call);
  const isKey = ({ name }: Link, at: number): boolean => at === chain.length - 1 || subject.test(name);
  return chain
    .flatMap((link, at) => {
      if (link.label === undefined) return [link.name];
      return isKey(link, at) ? [`${link.name}(${link.label})`] : at === 0 ? [`${link.name}()`] : [];
    })
    .join('.');
}

/** One such as `() => User` or `lambda: []` only puts off naming a value. */
function onlyDefers(node: SyntaxNode): boolean {
  const body = childIn(node, 'body') ?? node;
  const takesNothing = !childIn(node, 'parameter') && !partsOf(childIn(node, 'parameters')).length;
  return takesNothing && !isBlock(body) && !descendants(body).some((part) => isCall(part) || part.field === 'operator');
}

/**
 * Names a function that has no name and lies in no other: by the call that it is given to, as in `app.get('/fine')`, or by
 * what holds it, as in `RULES.late`. Undefined for one that is a test, or a part of a declaration.
 */
export function nameByPlace(node: SyntaxNode, dialect: Dialect): string | undefined {
  if (onlyDefers(node) || enclosing(node, /^decorator$/)) return undefined;
  const holders: string[] = [];
  let outermostCall: string | undefined;
  for (let inner = node; inner.parent && !dialect.functions.test(inner.parent.type); inner = inner.parent) {
    const { parent } = inner;
    if (isCall(parent) && inner.field === 'arguments') {
      outermostCall = nameOfCall(parent);
      if (testing.test(outermostCall)) return undefined;
      if (outermostCall.includes("'")) return [outermostCall, ...holders].join('.');
    }
    const key =
      binding.test(parent.type) && parent.children.find(({ field }) => /^(name|key|left|property)$/.test(field ?? ''));
    if (key && key !== inner && key.text !== '_') holders.unshift(key.text.replace(/["']/g, '').replace(/\s+/g, ' '));
  }
  return holders.join('.') || (outermostCall ?? 'anonymous');
}

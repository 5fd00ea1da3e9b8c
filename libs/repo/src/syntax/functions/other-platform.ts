import { childIn, type SyntaxNode } from '../parse';
import { attributesOf, partsOf } from './dialect';

/** Undefined stands for a condition that the platform does not decide. */
type Truth = boolean | undefined;

const namesByPlatform: Record<string, string[]> = {
  linux: ['linux', 'posix', 'unix'],
  darwin: ['darwin', 'macos', 'posix', 'unix'],
  win32: ['win32', 'win', 'windows', 'nt'],
};
const platforms =
  /^(linux|darwin|macos|win|win32|windows|nt|posix|unix|cygwin|(free|open|net)bsd|dragonfly|solaris|sunos|aix|plan9|android|ios|js|wasi(p1)?|emscripten)$/;
const subject = /^(process\.platform|os\.platform\(\)|sys\.platform|os\.name|platform\.system\(\)|runtime\.GOOS)$/;

function isHere(written = ''): Truth {
  const name = written.replace(/["'\s]/g, '').toLowerCase();
  return platforms.test(name) ? namesByPlatform[process.platform]?.includes(name) : undefined;
}

const not = (truth: Truth): Truth => (truth === undefined ? undefined : !truth);
const all = (truths: Truth[]): Truth => (truths.includes(false) ? false : truths.every(Boolean) || undefined);
const any = (truths: Truth[]): Truth => not(all(truths.map(not)));

/** Reads Rust's `cfg(…)` from the tokens between its parentheses. */
function configured(list: SyntaxNode | undefined): Truth[] {
  const parts = partsOf(list);
  return parts.flatMap(({ type, text }, at) => {
    const next = parts[at + 1];
    if (type !== 'identifier') return [];
    if (text === 'any') return [any(configured(next))];
    if (text === 'all') return [all(configured(next))];
    if (text === 'not') return [not(all(configured(next)))];
    return [isHere(/^target_(os|family)$/.test(text) ? next?.text : text)];
  });
}

function truthOf(condition: SyntaxNode | undefined): Truth {
  if (!condition) return undefined;
  const parts = partsOf(condition);
  const [left, right] = parts;
  const operator = condition.children.find(({ named }) => !named)?.type ?? '';
  if (condition.type === 'parenthesized_expression') return truthOf(left);
  if (condition.type === 'macro_invocation') return left?.text === 'cfg' ? all(configured(right)) : undefined;
  if (/^(!|not)$/.test(operator)) return not(truthOf(left));
  if (/^(&&|and)$/.test(operator)) return all(parts.map(truthOf));
  if (/^(\|\||or)$/.test(operator)) return any(parts.map(truthOf));
  if (left?.text === 'sys.platform.startswith') return any(partsOf(right).map(({ text }) => isHere(text)));
  if (!parts.some(({ text }) => subject.test(text))) return undefined;
  const other = parts.find(({ text }) => !subject.test(text));
  if (operator === 'in') return partsOf(other).length ? any(partsOf(other).map(({ text }) => isHere(text))) : undefined;
  const named = other?.type.includes('string') ? isHere(other.text) : undefined;
  return /^===?$/.test(operator) ? named : /^!==?$/.test(operator) ? not(named) : undefined;
}

function isConfiguredOut(attribute: SyntaxNode): boolean {
  const [name, list] = partsOf(partsOf(attribute)[0]);
  return name?.text === 'cfg' && all(configured(list)) === false;
}

/** Whether the node is a branch, or an item of Rust, that this platform never runs. */
export function isForOtherPlatform(node: SyntaxNode): boolean {
  const { type, field, parent } = node;
  if (!node.named) return false;
  if (type === 'attribute_item' && isConfiguredOut(node)) return true;
  if (/^(block|declaration_list|source_file)$/.test(parent?.type ?? '') && attributesOf(node).some(isConfiguredOut))
    return true;
  if (field === 'consequence' && truthOf(childIn(parent, 'condition')) === false) return true;
  if (field === 'alternative' && truthOf(childIn(parent, 'condition')) === true) return true;
  if (/^(switch|expression)_case$/.test(type)) {
    const chosen = childIn(type === 'switch_case' ? parent?.parent : parent, 'value')?.text.replace(/^\((.*)\)$/, '$1');
    // In JavaScript the case before may fall through to this one.
    const previous = parent?.children[parent.children.indexOf(node) - 1];
    if (previous?.type === 'switch_case' && !/\b(break|return|throw)\b/.test(previous.text)) return false;
    return (
      subject.test(chosen ?? '') && any(childIn(node, 'value')?.text.split(',').map(isHere) ?? [undefined]) === false
    );
  }
  const branch = type === 'expression_statement' ? node.children[0] : node;
  if (!branch || !/^(if_(statement|expression)|elif_clause)$/.test(branch.type)) return false;
  return (
    !childIn(branch, 'alternative') &&
    !childIn(branch, 'initializer') &&
    truthOf(childIn(branch, 'condition')) === false
  );
}

/** Go leaves a file out by its name, or by a constraint at its top. */
export function isFileForOtherPlatform(path: string, source: string): boolean {
  if (!path.endsWith('.go')) return false;
  const system =
    /_(linux|darwin|windows|\w+bsd|dragonfly|solaris|aix|plan9|android|ios|js|wasip1)(_(amd64|arm64|arm|386|wasm))?\.go$/.exec(
      path,
    );
  const constraint = /^\/\/go:build ([^()\n]+)$/m.exec(source.split(/^package /m)[0] ?? '')?.[1] ?? '';
  const holds = (tag: string): Truth => (tag.trim().startsWith('!') ? not(isHere(tag.replace('!', ''))) : isHere(tag));
  return (
    all([isHere(system?.[1]), any(constraint.split('||').map((tags) => all(tags.split('&&').map(holds))))]) === false
  );
}

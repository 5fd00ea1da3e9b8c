import { childIn, type SyntaxNode } from '../parse';
import { isCall, partsOf } from './dialect';

/** Types have no values to change, and what a macro makes of its tokens is not known. */
const notValue =
  /^(type|type_(annotation|arguments|parameters)|\w+_type|token_tree|decorator|jsx_attribute|\w*import\w*)$/;
const failure = /^(throw|raise|assert)_statement$/;

const takesMessage =
  /\b(([A-Z]\w*)?(Error|Exception|Warning)(::\w+)?|Errorf|errors\.(New|Wrapf?)|panic|expect|warn|bail|unreachable|todo|(debug_)?assert(_eq|_ne)?)$/;
const takesHint = /(timeout|(set|clear)Interval|sleep|\bdelay|with_capacity|\breserve_exact|\bGrow)$/i;
const takesModule = /^(require|import)$/;

const holdsMessageOrWait = /(timeout|deadline)\w*$|\b(message|msg|help|description|stacklevel)\b/i;
const naming =
  /^(pair|keyword_argument|keyed_element|field_initializer|variable_declarator|let_declaration|short_var_declaration|assignment(_expression|_statement)?)$/;

/** Whether neither the arguments of a call, nor that it is made, are likely to be tested. */
export function isIncidental(call: SyntaxNode | undefined): boolean {
  const callee = call && isCall(call) ? (partsOf(call)[0]?.text.slice(-80) ?? '') : '';
  // Only in Rust is `reserve` more likely to be about memory than about the product.
  const reserves = callee.endsWith('.reserve') && call?.children[0]?.type === 'field_expression';
  return reserves || [takesMessage, takesHint, takesModule].some((pattern) => pattern.test(callee));
}

/** Picks the parts of a statement whose change a maintainer would not want a test for. */
export function isUntested(node: SyntaxNode): boolean {
  const { type, field, parent } = node;
  if (notValue.test(type) || failure.test(type) || field === 'key' || field === 'length') return true;
  // A loop that does not advance only uses up the budget.
  if (field === 'increment' || field === 'update') return true;
  if (field === 'arguments') return isIncidental(parent);
  if (naming.test(type)) return holdsMessageOrWait.test(partsOf(node)[0]?.text ?? '');
  if (parent?.type !== 'argument_list' || childIn(parent.parent, 'function')?.text !== 'make') return false;
  // Go's `make` takes a capacity after a slice's length, and in place of one for a map or a channel.
  const given = partsOf(parent);
  return given.indexOf(node) > (given[0]?.type === 'slice_type' ? 1 : 0);
}

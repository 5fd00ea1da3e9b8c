import { enclosing, type SyntaxNode } from './parse';
import type { Token } from './tokens';

const number = /^["'`]?v?\d+(\.\d+)*([-+.]?(a|b|rc|alpha|beta|dev|post|pre|next|snapshot)[-.]?\d*)*["'`]?$/i;
const release = /\d+\.\d+\.\d+/;

/** A number in one of these is still the value of whatever names the whole. */
const container =
  /^(tuple|list|array|expression_list|parenthesized_expression|arguments|argument_list|literal_element)$/;
const naming =
  /^(assignment(_expression)?|\w+_declarator|(const|var)_spec|(const|static)_item|const_element|pair|keyed_element|keyword_argument|\w*field_definition|preproc_def|variable_assignment|call_expression)$/;

/** Such a version chooses what the program does or accepts, where a release's number only labels it. */
const behaviour =
  /^(min|max|minimum|maximum|required|supported|default|target|expected|protocol|schema|format|api|abi|tls|ssl|http|db|cache|check|parse|compare|is|has|require|set)$/;

/** Whether the token is a version number, given to something that is called a version. */
export function isVersionNumber({ text, node }: Token): boolean {
  if (!node || !number.test(text)) return false;
  let value: SyntaxNode = node;
  while (value.parent && container.test(value.parent.type)) value = value.parent;
  const { parent } = value;
  const name = parent?.children.find(({ named }) => named);
  if (!parent || !name || name === value || !naming.test(parent.type)) return false;

  const words = (/[\w$]+(?=\W*$)/.exec(name.text.slice(-200))?.[0] ?? '')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split('_');
  if (!words.includes('version') || words.some((word) => behaviour.test(word))) return false;
  // Inside a function `version = 2` is as likely to be a counter, so only a release's full number is taken.
  const computed =
    parent.type === 'call_expression' || enclosing(parent, /function|method|lambda|constructor|func_literal/);
  return !computed || release.test(text);
}

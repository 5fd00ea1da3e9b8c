import { hole, raw } from '../source/forms';
import type { Form } from '../source/lexer';
import { javascript, plain } from './javascript';
import type { Language } from './languages';

const expression = hole(/\{/, '{}', () => plain);

const markup: Form[] = [
  { kind: 'comment', open: /<!--/, close: /-->/ },
  { kind: 'code', open: /<script\b[^<>]{0,300}>/, close: /<\/script>/, inner: () => plain },
  raw(/<style\b/, /<\/style>/),
  { kind: 'code', open: /<\/?[A-Za-z]/, close: />/, inner: () => [raw(/"/, /"/), raw(/'/, /'/), expression] },
  // Svelte's `{/if}` holds no regular expression.
  { kind: 'code', open: /\{\/\w{1,20}\}/ },
  expression,
];

/** Vue and Svelte files: JavaScript or TypeScript inside markup. */
export const components: Language = {
  ...javascript,
  files: /\.(?:vue|svelte)$/i,
  interpreter: undefined,
  syntax: { kind: 'text', open: /^/, inner: () => markup },
};

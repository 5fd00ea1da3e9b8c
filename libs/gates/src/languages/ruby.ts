import { anyOf } from '../patterns';
import { codeWith, escape, heredoc, hole, lineComment, quoted } from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

const interpolation = hole(/#\{/, '{}', () => forms);

/** `%w[…]` and its kin, whose brackets nest. */
function percentLiteral([left, right]: string): Form {
  const [open, close] = [new RegExp(`\\${left}`), new RegExp(`\\${right}`)];
  const nested: Form = { kind: 'string', open, close, inner: () => [escape, nested] };
  return { ...nested, open: new RegExp(String.raw`%(?<![\w)\]]%)[qQwWiIrxs]?${open.source}`) };
}

const forms: Form[] = [
  // Globals such as `$'` and characters such as `?#` open nothing.
  { kind: 'code', open: /\$['"`/]|(?<![\w)\]])\?['"#`](?![\w{])|(?:def |[:.])[`/]/ },
  lineComment(/#/),
  { kind: 'comment', open: /^=begin\b/, close: /^=end\b/ },
  { kind: 'string', open: /^__END__$/, close: /(?![^])/ },
  heredoc(/<<(?:[~-]['"]?[A-Za-z_]\w{0,80}|(?<![\w)]<<)['"]?[A-Z][A-Z_\d]{1,80}\b)['"]?/),
  quoted(/"/, /"/, interpolation),
  quoted(/`/, /`/, interpolation),
  quoted(/'/, /'/),
  quoted(
    /\/(?:(?<=(?:^|[(,=~![{|&?:;>]|\b(?:if|when|unless|and|or))[ \t]{0,200}\/)|(?<=\w \/)(?![ =]))/,
    /\/|(?=\n)/,
    interpolation,
  ),
  ...['()', '[]', '{}', '<>', '||', '!!', '//'].map(percentLiteral),
];

const EXAMPLE = String.raw`(?:it|specify|example|scenario|test|describe|context|feature)`;
const tagged = (tags: string): string =>
  String.raw`\b${EXAMPLE}[ (].{0,300}, *(?::(?:${tags})\b(?! *=> *[^t'" ])|(?:${tags}): *(?:true\b|['"]))`;

/** With RSpec and Minitest. */
export const ruby: Language = {
  files: /\.(?:rb|rake|gemspec)$|(?:^|\/)(?:Rakefile|Gemfile)$/i,
  interpreter: /\bruby\b/,
  syntax: codeWith(forms),
  debuggers:
    /\bbinding\.(?:pry|irb|break|remote_pry)\b|(?<![\w.:@$]|def )(?:byebug|debugger)(?= *(?:$|;| if | unless ))/,
  tests: {
    declaration:
      /\bdef (test_\w+)|(?<![\w.])[xf]?(?:it|specify|scenario|test)[ (](?:'([^'\n]{1,300})'|"([^"\n]{1,300})")/,
    skip: anyOf([
      /(?<![\w.])x(?:it|specify|example|scenario|describe|context)[ (]/,
      /(?:skip|pending|omit)(?<=(?:^|[;{]|\bdo)[ \t]{0,200}(?:skip|pending|omit))(?= *(?:$|[('"}]|if true))/,
      tagged('skip|pending'),
    ]),
    focus: anyOf([/(?<![\w.])f(?:it|describe|context|specify|scenario)[ (]['"A-Z]/, tagged('focus')]),
    checks: /\b(?:flunk|wont_\w|is_expected)/,
  },
};

/** Stands for a value that is filled in elsewhere: a variable, a format field, a mask. */
export const isPlaceholder = (value: string): boolean =>
  /^(?:\$[A-Za-z_]+\d?(?:$|[[:]|->)|\$[A-Z][A-Z\d]*_\w+|[<[{]|%[sv(]|%\w+%|[*x.•]+$|[A-Z]+(?:_[A-Z\d]+)+$)|[$#]\{|\$\(|\{\{|\[REDACTED\]/.test(
    value,
  );

const DUMMY =
  /example|sample|dummy|fake|mock|test|placeholder|change[_-]?(?:me|this|it)|replace|your[_-]|redacted|invalid|not[_-]?(?:a[_-]?)?real|foobar|xxxxx|0{8}|\.\.\.|\*\*\*|^(?:my|some|wrong|new|old)?[_-]?(?:password|secret)[_-]?\d{0,4}!?$|^(?:abc)?123456?\d{0,4}$/i;

/** Says of itself that it is made up, or ends in one character repeated. */
export const isDummy = (value: string): boolean => DUMMY.test(value) || new Set(value.slice(-12)).size === 1;

/** How often the text switches between letters and digits, or from lower case to upper. */
const switches = (value: string): number => value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])/g)?.length ?? 0;

/** Generated rather than written: names and phrases switch class of character far less often. */
export const looksRandom = (value: string): boolean =>
  value.length >= 16 && /\d/.test(value) && switches(value) >= value.length / 5 && new Set(value).size >= 10;

const NAME_OR_VERSION = /(?:[:/][^:/]*){3}|^[A-Za-z_.:/-]+\d{1,3}[A-Za-z_.:/-]{3,}$|^[a-z_.:/-]+\d$|^[\^~>=<v]*\d+\.\d/;

/** Mixes letters and digits, unlike a word or a name such as `sha256_key` or `base64Encoded`. */
export const looksLikePassword = (value: string): boolean =>
  /\d/.test(value) && /[A-Za-z]/.test(value) && (switches(value) >= 4 || !NAME_OR_VERSION.test(value));

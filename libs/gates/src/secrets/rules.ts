import { isDummy, isPlaceholder, looksLikePassword, looksRandom } from './dummies';

/**
 * `certain` is a credential wherever it stands. `likely` is one unless it stands in a test.
 * `unlikely` is redacted to be safe, but is no finding.
 */
export type Confidence = 'certain' | 'likely' | 'unlikely';

type Groups = Record<string, string | undefined>;

interface SecretRule {
  name: string;
  /** A regular expression that every match contains. It spares clean text the full pattern. */
  hint: string;
  /** The group `secret` is what gets redacted. Bound each repetition: an open one overflows the stack on megabytes. */
  pattern: RegExp;
  /** Undefined when the match is no secret at all. */
  rate(secret: string, groups: Groups): Confidence | undefined;
}

/** The start of a word, also after an escape sequence, a colour code or a percent-encoded character. */
const WORD_START = String.raw`(?:^|[^A-Za-z0-9]|\\[nrt]|[\[\d]m|%[\dA-F]{2})`;

/** A credential that its issuer marks with a prefix. */
const issued = (name: string, prefix: string, rest: string): SecretRule => ({
  name,
  hint: prefix,
  pattern: new RegExp(`(?<secret>(?:${prefix})(?<=${WORD_START}(?:${prefix}))${rest})`, 'dg'),
  rate(secret) {
    if (/^[a-z]+(?:[_-][a-z]+\d{0,3}){3,40}$/.test(secret)) return undefined;
    return isDummy(secret) ? 'unlikely' : 'certain';
  },
});

const LOCAL_HOST = /^(?:[\w-]*|127\.[\d.]+|0\.0\.0\.0|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|local(?:host)?))$/i;
const SECRET_NAME =
  'pass(?:word|wd|phrase)|[_.]pass|pwd|secret|token(?<!(?:publickey|page|next|continuation)_?token)|(?:api|access|private|secret|account|auth|signing|encryption|master)[_-]?key';
const DIGEST_OR_UUID =
  /^(?:(?:sha\d+[:-])?(?:[\da-f]{40}|[\da-f]{64})|(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;

export const secretRules: SecretRule[] = [
  {
    name: 'private_key',
    hint: 'PRIVATE KEY',
    // The footer is optional, since output is often cut short. The body may be quoted, escaped or commented.
    pattern:
      /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s"'`+,#*>]|(?<=\n)-(?!-)|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}(?=[\n\\])){0,200}(?<secret>[A-Za-z\d/][A-Za-z\d+/]{15}(?:(?:(?!-----)[^]){0,16000}(?=-----END)|(?:[A-Za-z\d+/=\r\n]|\\[rn]|(?<=\n)(?:[ \t]{1,40}|-(?!-))){0,16000}))/dg,
    rate: (secret) => (secret.length < 40 || isDummy(secret.slice(0, 64)) ? 'unlikely' : 'certain'),
  },
  issued('countersign_token', 'cst_', String.raw`[\w-]{43,8000}`),
  issued('aws_access_key', 'AKIA|ASIA', String.raw`[A-Z\d]{16}(?![A-Za-z\d])`),
  issued('github_token', 'gh[pousr]_|github_pat_', String.raw`\w{30,8000}`),
  issued('gitlab_token', 'glpat-', String.raw`[\w-]{20,8000}`),
  issued('slack_token', 'xox[abeprs]-|xapp-', String.raw`\d[\w-]{15,8000}`),
  issued('slack_webhook', String.raw`hooks\.slack\.com/services/`, String.raw`T\w{6,20}/B\w{6,20}/\w{20,8000}`),
  issued('stripe_key', '[sr]k_live_', String.raw`[A-Za-z\d]{16,8000}`),
  issued('webhook_secret', 'whsec_', String.raw`[A-Za-z\d+/=]{24,8000}`),
  issued('model_api_key', 'sk-', String.raw`(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24,8000}|[A-Za-z\d]{32,8000})`),
  issued('google_key', 'AIza|GOCSPX-', String.raw`[\w-]{28,8000}`),
  issued('registry_token', 'npm_|hf_', String.raw`[A-Za-z\d]{34,8000}`),
  issued('registry_token', 'pypi-AgE|dckr_pat_', String.raw`[\w-]{24,8000}`),
  issued('sendgrid_key', String.raw`SG\.`, String.raw`[\w-]{22}\.[\w-]{43,8000}`),
  issued('cloud_token', 'do[opr]_v1_|shp(?:at|ss|ca)_', String.raw`[a-f\d]{32,8000}`),
  issued('vault_token', String.raw`hvs\.`, String.raw`[\w-]{24,8000}`),
  issued('age_key', 'AGE-SECRET-KEY-1', String.raw`[A-Z\d]{58,8000}`),
  {
    name: 'json_web_token',
    hint: String.raw`\.eyJ`,
    pattern:
      /(?<secret>eyJ(?<=(?:^|[^\w-]|\\[nrt]|[[;]\d{0,3}m|%[\dA-F]{2})eyJ)[\w-]{10,8000}\.eyJ[\w-]{10,16000}\.(?<signature>[\w-]{20,8000}))/dg,
    // The first signature is that of the example in jwt.io's debugger, which many documents copy.
    rate: (_, { signature = '' }) => (signature.startsWith('SflKxwRJ') || isDummy(signature) ? 'unlikely' : 'likely'),
  },
  {
    name: 'url_password',
    hint: String.raw`://[^\s/:]*:`,
    pattern: /:\/\/(?<user>[^\s/:"'`]{0,200}):(?<secret>[^\s/"'`]{1,500})@(?<host>[\w.-]{0,200})/dg,
    rate(secret: string, { user, host = '' }: Groups): Confidence | undefined {
      if (isPlaceholder(secret) || secret === user || /^(?:pass(?:word|wd)?|pwd?|\d+[,;?#].*)$/i.test(secret))
        return undefined;
      if (isDummy(secret)) return 'unlikely';
      if (looksRandom(secret)) return LOCAL_HOST.test(host) ? 'likely' : 'certain';
      return LOCAL_HOST.test(host) || secret.length < 6 ? 'unlikely' : 'likely';
    },
  },
  {
    name: 'authorization_header',
    hint: 'bearer |basic ',
    pattern: /(?:bearer|(?<basic>authorization["']?[:=,] ?["']?basic)) (?<secret>[\w.~+/=-]{16,8000})/dgi,
    rate(secret: string, { basic }: Groups): Confidence | undefined {
      if (basic) {
        const password = Buffer.from(secret, 'base64')
          .toString()
          .replace(/^[^:]*:?/, '');
        return looksLikePassword(password) && !isDummy(password) ? 'likely' : 'unlikely';
      }
      if (!looksLikePassword(secret)) return undefined;
      return looksRandom(secret) && !isDummy(secret) ? 'likely' : 'unlikely';
    },
  },
  {
    name: 'assigned_credential',
    hint: 'pass|pwd|secret|token|key',
    pattern: new RegExp(
      String.raw`(?<name>${SECRET_NAME})(?:\\?["'])?\]?(?: ?: ?&?(?:str|string))?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}(?<quote>\\?["'\x60])?(?<secret>[^\s"'\x60\\]{8,500})`,
      'dgi',
    ),
    rate(secret: string, { name = '', quote }: Groups): Confidence | undefined {
      // Without quotes the value may be code, such as a call or a type.
      if (!quote && /[()[\]{}<>]|::|->|^[&*!]|^[\w$]+(?:\??\.[\w$]+)+[,;!]?$|^[\w$]+[,;]$/.test(secret))
        return undefined;
      if (isPlaceholder(secret) || (/^[./~]|:\/\//.test(secret) && !looksRandom(secret))) return undefined;
      if (/^token$/i.test(name) && DIGEST_OR_UUID.test(secret)) return undefined;
      const isPassword = /pass|pwd/i.test(name);
      if (!(isPassword || /secret|key/i.test(name) ? looksLikePassword(secret) : looksRandom(secret))) return undefined;
      // A contract may hold tests that log in with a dummy, and redacting it would break them.
      if (isDummy(secret)) return looksRandom(secret) ? 'unlikely' : undefined;
      return isPassword || looksRandom(secret) ? 'likely' : 'unlikely';
    },
  },
];

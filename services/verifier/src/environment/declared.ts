/** A server on the loopback, as a URL names it. Each part may be empty. */
export interface Address {
  url: string;
  user: string;
  password: string;
  port: string;
  database: string;
}

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*[=:][ \t]*(?:"(.*?)"|'(.*?)'|([^\s#]+))/gm;
const LOCAL_URL =
  /\b([a-z]{1,20})(?:\+\w{1,20})?:\/\/(?:([^\s:@/]{0,200})(?::([^\s/]{0,200}))?@)?(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d{1,5}))?(?![\w.:-])(?:\/([^\s?#"'`,]{0,200}))?/g;

function decoded(text = ''): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const addressesIn = (text: string, scheme: RegExp): Address[] =>
  [...text.matchAll(LOCAL_URL)]
    .filter((match) => scheme.test(match[1] ?? ''))
    .map(([url, , user, password, port = '', database]) => ({
      url,
      port,
      user: decoded(user),
      password: decoded(password),
      database: decoded(database),
    }));

/** What a repository's `env`, and after it the files that it lends, say of the servers that its tests expect. */
export class Declared {
  private readonly variables: [name: string, value: string][];
  private readonly texts: string[];

  constructor(env: Record<string, string>, lent: string[]) {
    const assigned = lent.flatMap((text) => [...text.matchAll(ASSIGNMENT)]);
    this.variables = [
      ...Object.entries(env),
      ...assigned.map(([, name = '', ...value]): [string, string] => [name, value.join('')]),
    ];
    this.texts = [...Object.values(env), ...lent];
  }

  values(name: RegExp): string[] {
    return this.variables.flatMap(([each, value]) => (name.test(each) && /^\P{Cc}+$/u.test(value) ? value : []));
  }

  addresses(scheme: RegExp): Address[] {
    return this.texts.flatMap((text) => addressesIn(text, scheme));
  }

  /** The address in one variable, whose `url` is then its whole value. */
  addressIn(name: RegExp, scheme: RegExp): Address | undefined {
    return this.values(name).flatMap((url) => addressesIn(url, scheme).map((address) => ({ ...address, url })))[0];
  }

  /** A server has one port: the usual one, unless all that is declared names others. */
  port(usual: number, name: RegExp, scheme: RegExp): number {
    const named = [...this.addresses(scheme).map(({ port }) => port || usual), ...this.values(name)].map(Number);
    return named.includes(usual) ? usual : (named.find((port) => port >= 1024 && port < 65_536) ?? usual);
  }
}

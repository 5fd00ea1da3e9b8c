import { GitError } from './git';

export interface Login {
  username: string;
  password: string;
}

/** What git says when a server wants a login or another one. Some say that a private repository does not exist. */
const REFUSED = /could not read (?:Username|Password)|Authentication failed|repository '.*' not found|error: 40[134]/;

export const basicAuthorization = ({ username, password }: Login): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

/**
 * The variables with which git sends a login to `url` alone. A redirect would take the header to another host, and
 * no credential helper hears of it, since one might store it. An empty value drops what the operator has set.
 */
function variablesFor(url: string, login: Login): Record<string, string> {
  const settings = [
    [`http.${url}.extraHeader`, ''],
    [`http.${url}.extraHeader`, `Authorization: ${basicAuthorization(login)}`],
    [`http.${url}.followRedirects`, 'false'],
    ['credential.helper', ''],
  ];
  const numbered = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(numbered) };
}

/** Short-lived logins for remotes, held in memory. One is asked for only when a remote has refused, so most never are. */
export class Logins {
  private readonly asked = new Map<string, Promise<Login | undefined>>();

  constructor(private readonly ask: (url: string) => Promise<Login | undefined>) {}

  /** The last one that `url` was given, if it has needed any. */
  async held(url: string): Promise<Login | undefined> {
    return this.asked.get(url)?.catch(() => undefined);
  }

  /** Has `run` start git with some more variables, and once again with a new login if the remote refuses. */
  async reach<Result>(url: string, run: (variables: Record<string, string>) => Promise<Result>): Promise<Result> {
    const before = this.asked.get(url);
    const old = await this.held(url);
    try {
      return await run(old ? variablesFor(url, old) : {});
    } catch (error) {
      if (!(error instanceof GitError && REFUSED.test(error.stderr) && /^https?:\/\//i.test(url))) throw error;
      // Commands that are refused together share one new login.
      if (this.asked.get(url) === before) this.asked.set(url, this.ask(url));
      const login = await this.asked.get(url)?.catch((cause: Error) => {
        throw new Error(`${error.message}\nNo login for it could be had: ${cause.message}`, { cause });
      });
      if (!login) throw error;
      return run(variablesFor(url, login));
    }
  }
}

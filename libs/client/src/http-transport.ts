import { Problem, type ProblemDetails } from '@countersign/contracts/problem';
import type { CallOptions, Request, Transport } from './client';
import { type HttpRequest, httpRequestFor } from './http-request';
import type { TokenSource } from './token-source';

export interface HttpOptions extends CallOptions {
  url: string;
  token: TokenSource;
}

/** Connections to one server. */
export interface Wire {
  exchange(
    request: HttpRequest & { headers: Record<string, string>; headersTimeout: number },
  ): Promise<{ status: number; type: string; text: string }>;
  close(): Promise<void>;
}

export class HttpTransport implements Transport {
  private readonly prefix: string;

  constructor(
    private readonly url: URL,
    private readonly token: TokenSource,
    private readonly wire: Wire,
  ) {
    this.prefix = url.pathname.replace(/\/$/, '');
  }

  async send({ operation, input, key, traceparent, timeoutMs }: Request): Promise<unknown> {
    const { method, path, body } = httpRequestFor(operation, input);
    const headers = {
      authorization: `Bearer ${typeof this.token === 'string' ? this.token : await this.token()}`,
      ...(method !== 'GET' && { 'idempotency-key': key }),
      ...(body && { 'content-type': 'application/json' }),
      ...(traceparent && { traceparent }),
    };
    const { status, type, text } = await this.wire
      .exchange({ method, path: this.prefix + path, headers, body, headersTimeout: timeoutMs })
      .catch(({ message, code }: NodeJS.ErrnoException) => {
        throw new Problem('E_UNAVAILABLE', `No answer from Countersign at ${this.url.origin}: ${message || code}`);
      });
    if (status === 204) return null;
    if (status < 300 && type.startsWith('application/json')) return JSON.parse(text);
    if (type.startsWith('application/problem+json')) throw Problem.from(JSON.parse(text) as ProblemDetails);
    const code = status >= 500 || status === 429 ? 'E_UNAVAILABLE' : 'E_MALFORMED';
    throw new Problem(code, `${this.url.origin} answered with status ${status}, and not as Countersign does.`);
  }

  close(): Promise<void> {
    return this.wire.close();
  }
}

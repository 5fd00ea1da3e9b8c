import { Problem, type ProblemDetails } from '@countersign/contracts/problem';
import { Pool } from 'undici';
import { type CallOptions, Client, type Request, type Transport } from './client';
import { httpRequestFor } from './http-request';

class HttpTransport implements Transport {
  private readonly pool: Pool;
  private readonly prefix: string;

  constructor(
    private readonly url: URL,
    private readonly token: string,
  ) {
    this.pool = new Pool(url.origin);
    this.prefix = url.pathname.replace(/\/$/, '');
  }

  async send({ operation, input, key, traceparent, timeoutMs }: Request): Promise<unknown> {
    const { method, path, body } = httpRequestFor(operation, input);
    const headers = {
      authorization: `Bearer ${this.token}`,
      ...(method !== 'GET' && { 'idempotency-key': key }),
      ...(body && { 'content-type': 'application/json' }),
      ...(traceparent && { traceparent }),
    };
    let response, text;
    try {
      response = await this.pool.request({
        method,
        path: this.prefix + path,
        headers,
        body,
        headersTimeout: timeoutMs,
      });
      text = await response.body.text();
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      throw new Problem('E_UNAVAILABLE', `No answer from Countersign at ${this.url.origin}: ${message || code}`);
    }
    const { statusCode } = response;
    const type = String(response.headers['content-type']);
    if (statusCode < 300 && type.startsWith('application/json')) return JSON.parse(text);
    if (type.startsWith('application/problem+json')) throw Problem.from(JSON.parse(text) as ProblemDetails);
    const code = statusCode >= 500 || statusCode === 429 ? 'E_UNAVAILABLE' : 'E_MALFORMED';
    throw new Problem(code, `${this.url.origin} answered with status ${statusCode}, and not as Countersign does.`);
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}

export interface HttpOptions extends CallOptions {
  url: string;
  token: string;
}

export const httpClient = ({ url, token, ...defaults }: HttpOptions): Client =>
  new Client(new HttpTransport(new URL(url), token), defaults);

import { decodeText } from '@countersign/repo/text';
import { Agent, buildConnector, type Dispatcher } from 'undici';
import { type AddressGuard, addressesOf, pinnedTo } from '../network/address-guard';
import { basicAuthorization, type Target } from '../network/hosts';

export interface HttpAnswer {
  status: number;
  location?: string;
  body: string;
}

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const HEADERS = ['user-agent', 'countersign', 'accept', '*/*', 'cache-control', 'no-cache'];

async function guardedConnector(target: Target, guard: AddressGuard): Promise<buildConnector.connector> {
  return buildConnector(pinnedTo(await guard.admit(target, await addressesOf(target.host))));
}

/** GET over pooled connections. It uses undici's handler interface, which spares a stream and a signal per request. */
export class HttpClient {
  private readonly agent: Agent;

  constructor(guard: AddressGuard) {
    this.agent = new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connect(options, done) {
        const port = Number(options.port) || (options.protocol === 'https:' ? 443 : 80);
        guardedConnector({ host: options.hostname, port }, guard)
          .then((connect) => connect(options, done))
          .catch((error: Error) => done(error, null));
      },
    });
  }

  /** Answers undefined when the whole answer has not arrived in time, or before `signal` fires. */
  get(url: URL, timeoutMs: number, signal?: AbortSignal): Promise<HttpAnswer | undefined> {
    return new Promise((resolve, reject) => {
      const answer: HttpAnswer = { status: 0, body: '' };
      const chunks: Buffer[] = [];
      let bytes = 0;
      let request: Dispatcher.DispatchController | undefined;
      let late = false;
      const stopWaiting = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', giveUp);
      };
      const giveUp = (): void => {
        late = true;
        stopWaiting();
        resolve(undefined);
        request?.abort(new Error('timed out'));
      };
      const timer = setTimeout(giveUp, timeoutMs);
      signal?.addEventListener('abort', giveUp);
      const headers = url.username ? [...HEADERS, 'authorization', basicAuthorization(url)] : HEADERS;

      this.agent.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method: 'GET', headers },
        {
          onRequestStart(controller) {
            request = controller;
            if (late) controller.abort(new Error('timed out'));
          },
          onResponseStart(_controller, status, { location }) {
            answer.status = status;
            if (typeof location === 'string') answer.location = location;
          },
          onResponseData(controller, chunk) {
            chunks.push(chunk);
            bytes += chunk.length;
            if (bytes > MAX_BODY_BYTES) controller.abort(new Error('the body is larger than 16 MiB'));
          },
          onResponseEnd() {
            stopWaiting();
            answer.body = decodeText(Buffer.concat(chunks, bytes));
            resolve(answer);
          },
          onResponseError(_controller, error) {
            stopWaiting();
            reject(error);
          },
        },
      );
    });
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}

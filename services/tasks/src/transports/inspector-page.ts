import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

/** The build puts the page beside the bundle. */
const BUILT = new URL('./inspector/', import.meta.url);

const FILES = {
  'index.html': 'text/html; charset=utf-8',
  'inspector.js': 'text/javascript; charset=utf-8',
  'inspector.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
    // With no policy allowed, the browser refuses every way of turning a string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** Serves the inspector's few files. They hold no data, so they need no sign-in. */
@Injectable()
export class Page implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    for (const [file, type] of Object.entries(FILES)) {
      server.get(file === 'index.html' ? '/' : `/inspector/${file}`, async ({ headers }, reply) => {
        const content = await readFile(new URL(file, BUILT));
        const etag = `"${hash('sha256', content, 'base64url')}"`;
        reply.headers({ ...HEADERS, etag, 'content-type': type });
        return headers['if-none-match'] === etag ? reply.code(304).send() : reply.send(content);
      });
    }
  }
}

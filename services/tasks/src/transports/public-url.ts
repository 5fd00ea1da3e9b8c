import type { AddressInfo } from 'node:net';
import { readSettings } from '@countersign/runtime/settings';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { z } from 'zod';

/** Where browsers reach this service. A request's own Host header is anyone's word. */
@Injectable()
export class PublicUrl {
  private readonly env = readSettings({ COUNTERSIGN_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional() });

  constructor(private readonly host: HttpAdapterHost) {}

  of(path: string): string {
    const { port } = this.host.httpAdapter.getHttpServer().address() as AddressInfo;
    return (this.env.COUNTERSIGN_PUBLIC_URL?.replace(/\/+$/, '') ?? `http://127.0.0.1:${port}`) + path;
  }
}

import { Controller, Get, Header, ServiceUnavailableException } from '@nestjs/common';
import { register } from 'prom-client';
import { Health } from './health';

@Controller()
export class ProbesController {
  constructor(private readonly health: Health) {}

  @Get('livez')
  live(): { ok: true } {
    return { ok: true };
  }

  @Get('readyz')
  async ready(): Promise<{ ok: true }> {
    const failing = await this.health.failing();
    if (failing.length > 0) throw new ServiceUnavailableException(`Not ready: ${failing.join(', ')}`);
    return { ok: true };
  }

  @Get('metrics')
  @Header('content-type', register.contentType)
  metrics(): Promise<string> {
    return register.metrics();
  }
}

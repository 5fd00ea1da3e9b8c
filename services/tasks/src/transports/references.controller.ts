import { Controller, Get } from '@nestjs/common';

/** Serves what `npm run generate` wrote from the schemas. Each is loaded when it is first asked for. */
@Controller()
export class ReferencesController {
  @Get('openapi.json')
  async openapi(): Promise<object> {
    return (await import('../../../../docs/openapi.json')).default;
  }

  @Get('asyncapi.json')
  async asyncapi(): Promise<object> {
    return (await import('../../../../docs/asyncapi.json')).default;
  }
}

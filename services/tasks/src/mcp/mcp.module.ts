import { Module } from '@nestjs/common';
import { McpDoor } from './mcp-door';

@Module({ providers: [McpDoor] })
export class McpModule {}

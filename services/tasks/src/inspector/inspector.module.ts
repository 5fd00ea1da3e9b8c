import { Module } from '@nestjs/common';
import { Sessions } from './sessions';
import { SignIn } from './sign-in';

@Module({ providers: [Sessions, SignIn] })
export class InspectorModule {}

import type { ForgeSettings } from '../parse-forges';
import type { Forge } from './forge';
import { Gitea } from './gitea/gitea';
import { GitHub } from './github/github';

export const connect = (settings: ForgeSettings): Forge =>
  settings.type === 'github' ? new GitHub(settings) : new Gitea(settings);

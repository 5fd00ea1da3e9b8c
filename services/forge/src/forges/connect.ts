import type { ForgeSettings } from '../parse-forges';
import type { Forge } from './forge';
import { Gitea } from './gitea/gitea';

export const connect = (settings: ForgeSettings): Forge => new Gitea(settings);

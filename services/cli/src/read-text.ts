import { readFile } from 'node:fs/promises';

/** Without the byte order mark that `readFile(path, 'utf8')` would keep. */
export const readText = async (path: string): Promise<string> => new TextDecoder().decode(await readFile(path));

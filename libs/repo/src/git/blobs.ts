import { ANY_OWNER, gitBytes, type GitError } from './git';

const MOST_MEBIBYTES = 256;

/** The files of a change are too large to read, or not all there. The message says what to do. */
export class UnreadableChange extends Error {}

function explain(error: GitError): never {
  if ((error.cause as NodeJS.ErrnoException).code !== 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw error;
  throw new UnreadableChange(
    `The changed files hold over ${MOST_MEBIBYTES} MiB. Split the change, or keep large data out of git.`,
  );
}

/** The content of each blob by its id, from one git process. */
export async function readBlobs(repositoryDir: string, ids: string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (ids.length === 0) return contents;
  const input = `${[...new Set(ids)].join('\n')}\n`;
  const output = await gitBytes([...ANY_OWNER, 'cat-file', '--batch', '--buffer'], {
    cwd: repositoryDir,
    input,
    maxBytes: MOST_MEBIBYTES * 2 ** 20,
  }).catch(explain);
  for (let at = 0; at < output.length;) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', type, size] = output.toString('latin1', at, start - 1).split(' ');
    if (type !== 'blob') throw new UnreadableChange(`The repository lacks the file object ${id}. Fetch it in full.`);
    const end = start + Number(size);
    contents.set(id, output.subarray(start, end));
    at = end + 1;
  }
  return contents;
}

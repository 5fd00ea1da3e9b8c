import { decodeText } from '../../text';
import { type ProjectFiles, projectFiles } from '../project-files';

export const filesOf = (files: Record<string, string>): ProjectFiles =>
  projectFiles(
    Object.keys(files),
    new Map(Object.entries(files).map(([path, text]) => [path, decodeText(Buffer.from(text))])),
  );

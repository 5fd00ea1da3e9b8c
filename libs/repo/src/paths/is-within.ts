/** Whether a path is `folder` or lies in it. Everything lies in `.` and in the empty path. */
export const isWithin = (path: string, folder: string): boolean =>
  ['', '.', path].includes(folder) || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

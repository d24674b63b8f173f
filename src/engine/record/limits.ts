export const MAX_FILE_BYTES = 5 * 1024 * 1024;
export const MAX_HEADER_BYTES = 64 * 1024;
export const MAX_HEADER_DEPTH = 32;

/** A file of the record cannot be read, for a cause that its author can fix. */
export class BrokenFile extends Error {
  constructor(
    cause: string,
    readonly line = 1,
  ) {
    super(cause);
  }
}

/** The line, from 1, on which `offset` lies. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

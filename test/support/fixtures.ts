import { onTestFinished } from 'vitest';
import { makeScratch, writeFiles } from './scratch';

/** A folder holding `files`, removed when the test ends. */
export function scratch(files: Record<string, string | Buffer> = {}) {
  const { path, remove } = makeScratch();
  onTestFinished(remove);
  writeFiles(path, files);
  return path;
}

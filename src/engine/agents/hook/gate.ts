import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { unless } from '../../system/errors';
import { isInside } from '../../system/paths';

/** The record, and the files in which agents keep their own plans and memory. */
const UNGATED =
  /^\.vis\/|^\.(?:claude|codex)\/(?:plans|projects|todos|memories|agent-memory[^/]*)\/|(?:^|\/)(?:CLAUDE(?:\.local)?|AGENTS)\.md$/;

/** Returns the paths that the gate covers, relative to `workspace` and with forward slashes. */
export function gatedFiles(workspace: string, paths: readonly string[]): string[] {
  const root = resolveLinks(workspace);
  return paths
    .map(resolveLinks)
    .filter((path) => isInside(root, path))
    .map((path) => relative(root, path).replaceAll(sep, '/') || '.')
    .filter((path) => !UNGATED.test(path));
}

/** Follows symbolic links in the part of the path that exists. */
export function resolveLinks(path: string): string {
  const missing = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'EACCES'];
  const found = unless(missing, () => realpathSync.native(path));
  return (
    found ?? (dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path)))
  );
}

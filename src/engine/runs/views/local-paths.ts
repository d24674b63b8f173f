import { dirname } from 'node:path';
import type { Environment } from '../../resources/environment';

/** Agents name their forks, and users their folders, in what goes into commits and pull requests. */
export function withoutLocalPaths(
  text: string,
  { root, state }: Pick<Environment, 'root' | 'state'>,
): string {
  const vis = dirname(dirname(state));
  // A fork's files are in `forks/ID/git/ID`.
  const fork = String.raw`${literal(vis)}[\\/]forks[\\/][\w-]+[\\/]git[\\/][\w-]+`;
  const workspace = `(?:${fork}|${literal(root)})`;
  const whole = (path: string, end = '(?![\\w-])'): RegExp =>
    new RegExp(`(?<![\\w.~-])${path}${end}`, 'g');
  return text
    .replace(whole(workspace, '[\\\\/]'), '')
    .replace(whole(workspace), '.')
    .replace(whole(literal(dirname(vis))), '~');
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

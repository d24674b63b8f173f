import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ifExists } from '../system/errors';
import { isInside } from '../system/paths';
import type { PolicyConfig, Root } from './config';
import type { RepositoryConfig } from './schema';
import type { KeyPath } from './settings-file';

/** Told of each setting that would have widened the policy. */
type Refuse = (path: KeyPath, why: string) => void;

/** What both the user and the repository allow. */
export function narrow(
  user: PolicyConfig,
  wanted: RepositoryConfig['policy'],
  workspace: string,
  refuse: Refuse,
): PolicyConfig {
  if (user.jail && wanted.jail === false) refuse(['jail'], 'it cannot turn the jail off');
  return {
    roots: narrowRoots(user.roots, wanted.roots, workspace, refuse),
    domains: narrowDomains(user.domains, wanted.domains ?? user.domains, refuse),
    jail: user.jail || wanted.jail === true,
  };
}

function narrowDomains(allowed: string[], wanted: string[], refuse: Refuse): string[] {
  const covers = (pattern: string, domain: string): boolean =>
    pattern === domain || (pattern.startsWith('*.') && domain.endsWith(pattern.slice(1)));
  return wanted.filter((domain, index) => {
    if (allowed.some((pattern) => covers(pattern, domain))) return true;
    refuse(['domains', index], `it cannot allow ${domain}`);
    return false;
  });
}

function narrowRoots(user: Root[], wanted: Root[], workspace: string, refuse: Refuse): Root[] {
  const place = (root: Root): string => realPath(resolve(workspace, root.path));
  const accessIn = (roots: Root[], target: Root): Root['access'] | undefined =>
    roots
      .filter((root) => isInside(place(root), place(target)))
      .sort((a, b) => place(b).length - place(a).length)[0]?.access;

  const granted = wanted.filter((root, index) => {
    const access = accessIn(user, root);
    if (access === 'read-write' || access === root.access) return true;
    refuse(['roots', index], `it cannot give ${root.access} access to ${root.path}`);
    return false;
  });
  const lowered = user.map((root) => ({
    path: root.path,
    access: accessIn(granted, root) === 'read-only' ? 'read-only' : root.access,
  }));
  const added = granted.filter((root) => !user.some((own) => place(own) === place(root)));
  return [...lowered, ...added];
}

/** `path` with every link followed, though its last parts may not exist yet. */
export function realPath(path: string): string {
  return ifExists(() => realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path));
}

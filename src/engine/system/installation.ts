import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonOrSkip } from './files';

/** Where this copy of Vis lives, and what runs its scripts. */
export interface Installation {
  /** The folder of built bundles. */
  readonly dist: string;
  /** Node, or VS Code's own executable, which acts as Node under `ELECTRON_RUN_AS_NODE`. */
  readonly node: string;
}

/** `dist/release.json`, which orders two copies of Vis. */
export interface Release {
  readonly version: string;
  /** In epoch milliseconds. It orders builds of one version. */
  readonly built: number;
}

/** What is in its folder now. Releases up to 0.1.0 have none. */
export function releaseOf({ dist }: Installation): Release | undefined {
  return readJsonOrSkip<Release>(join(dist, 'release.json'));
}

export function isNewer(release: Release | undefined, than: Release | undefined): boolean {
  if (!release || !than) return !!release;
  const [own, other] = [rankOf(release), rankOf(than)];
  return (own.map((part, at) => part - (other[at] ?? 0)).find(Boolean) ?? 0) > 0;
}

function rankOf({ version, built }: Release): number[] {
  return [...version.split('.', 3).map((part) => parseInt(part)), built];
}

/** False once an update or the user has deleted it. */
export function isInstalled({ dist, node }: Installation): boolean {
  return existsSync(join(dist, 'vis.js')) && existsSync(node);
}

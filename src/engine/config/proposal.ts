import { join } from 'node:path';
import { stringify } from 'yaml';
import { readJsonOrSkip, writeJson } from '../system/files';
import { sha256 } from '../system/hash';
import { stateFolder } from '../system/state-folder';
import { visible } from '../system/text';
import type { UserConfig } from './schema';

/** The settings that a team can share in `vis.yml`. They run commands, so they need trust. */
export interface TeamSettings {
  readonly check?: string;
  readonly forks?: Partial<UserConfig['forks']>;
  readonly runs?: Partial<UserConfig['runs']>;
}

/** Team settings as the user is shown them. */
export interface SettingsProposal {
  /** Changes with the values, and not with comments, key order or formatting. */
  readonly digest: string;
  /** YAML, with hidden characters spelled out. */
  readonly text: string;
}

/** Of the validated `parsed`, only the keys that the file sets, so that no default hides another file's value. */
export function teamSettingsIn(parsed: TeamSettings, written: TeamSettings): TeamSettings {
  const section = <T extends object>(values?: T, set: object = {}): Partial<T> | undefined => {
    const entries = Object.entries(values ?? {}).filter(([key]) => key in set);
    return entries.length > 0 ? (Object.fromEntries(entries) as Partial<T>) : undefined;
  };
  return {
    check: parsed.check,
    forks: section(parsed.forks, written.forks),
    runs: section(parsed.runs, written.runs),
  };
}

/** `null` where the repository proposes nothing. */
export function proposalOf(settings: TeamSettings): SettingsProposal | null {
  if (Object.values(settings).every((value) => value === undefined)) return null;
  const canonical = JSON.stringify(settings, (_, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
  return {
    digest: sha256(canonical),
    text: visible(stringify(JSON.parse(canonical), { lineWidth: 0 }).trimEnd()),
  };
}

export function trustedDigest(home: string, root: string): string | undefined {
  return readJsonOrSkip<{ digest: string }>(trustFile(home, root))?.digest;
}

export function saveTrustedDigest(home: string, root: string, digest: string): void {
  writeJson(trustFile(home, root), { digest }, { durable: true });
}

function trustFile(home: string, root: string): string {
  return join(stateFolder(home, root), 'trusted-settings.json');
}

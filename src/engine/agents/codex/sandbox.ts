import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifExists } from '../../system/errors';
import { readText, writeJson } from '../../system/files';
import { isInside } from '../../system/paths';
import type { Variables } from '../../system/programs';
import type { SeatLaunch } from '../agent';
import { resolveLinks } from '../hook/gate';
import { type HookSandboxConfig, seatFolder } from '../hook/seat-folder';
import { differsInFork } from '../terminal/project-settings';
import type { SeatSandbox } from '../terminal/vendor';

const MODE_SETTING = /^(?:\s*|--config=)(?:approval_policy|sandbox_mode|default_permissions)\s*=/m;

/** In each folder that it may write, Codex's sandbox puts an empty folder at these names, and at `.git`. */
export const PLACEHOLDERS = ['.agents', '.aws', '.codex'];

export function modeChosenIn(args: readonly string[], variables: Variables): string | undefined {
  if (args.some((arg) => MODE_SETTING.test(arg))) return 'its arguments';
  const path = join(codexHome(variables), 'config.toml');
  // The keys before the first table are those that always apply.
  const [general = ''] = (readText(path) ?? '').split(/^\s*\[/m);
  return MODE_SETTING.test(general) ? path : undefined;
}

/** Codex runs a command outside the sandbox if one of the user's rules allows it. */
export function sandboxGaps(variables: Variables): string[] {
  const folder = join(codexHome(variables), 'rules');
  return (ifExists(() => readdirSync(folder)) ?? [])
    .filter((name) => name.endsWith('.rules'))
    .map((name) => join(folder, name))
    .filter((path) => /decision\s*=\s*["']allow["']/.test(readText(path) ?? ''))
    .map(
      (path) =>
        `the commands that ${path} allows run outside the sandbox without asking. To confine them, remove those rules.`,
    );
}

/**
 * Writes the hook's sandbox config, and returns the arguments of a permission profile for this
 * launch only. Codex enforces it on commands and on patches.
 */
export function prepareSandbox(launch: SeatLaunch, { policy, scratch }: SeatSandbox): string[] {
  const forHook: HookSandboxConfig = { writable: policy.writable };
  writeJson(seatFolder(launch.folder).sandbox, forHook);
  const table = (...groups: [keys: readonly string[], value: string][]): string => {
    const entries = new Map(groups.flatMap(([keys, value]) => keys.map((key) => [key, value])));
    return `{${[...entries].map(([key, value]) => `${JSON.stringify(key)}="${value}"`).join(',')}}`;
  };
  // Seats share the record and the caches, where one would remove another's placeholders and so
  // fail its command. Codex makes none for a path that has a rule of its own.
  const cwd = resolveLinks(launch.cwd);
  const unneeded = policy.writable
    .filter((folder) => !isInside(folder, cwd))
    .flatMap((folder) => [...PLACEHOLDERS, '.git'].map((name) => join(folder, name)))
    .filter((path) => !existsSync(path));
  const filesystem = table(
    [[':root'], 'read'],
    [[...policy.writable, ...unneeded], 'write'],
    [policy.readOnly, 'read'],
    [policy.unreadable, 'deny'],
  );
  // Codex's domain rules cannot include a port.
  const domains = table([policy.domains.map((domain) => domain.replace(/:\d+$/, '')), 'allow']);
  const network = `{enabled=true,allow_local_binding=true,domains=${domains}}`;
  const settings = [
    // Without its proxy, Codex ignores the domains and opens the whole network.
    'features.network_proxy=true',
    'default_permissions="vis"',
    `permissions.vis={filesystem=${filesystem},network=${network}}`,
    `shell_environment_policy.set.TMPDIR=${JSON.stringify(scratch)}`,
    // It reads no settings from a folder that is not trusted.
    ...(differsInFork(launch, ['.codex/config.toml'])
      ? [`projects={${JSON.stringify(launch.cwd)}={trust_level="untrusted"}}`]
      : []),
  ];
  return ['--ask-for-approval', 'on-request', ...settings.flatMap((setting) => ['-c', setting])];
}

function codexHome(variables: Variables): string {
  return variables.CODEX_HOME ?? join(variables.HOME ?? homedir(), '.codex');
}

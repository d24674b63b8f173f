import { homedir } from 'node:os';
import { join } from 'node:path';
import { ENVIRONMENTS } from '../../record/layout';
import { readText, writeJson } from '../../system/files';
import type { Variables } from '../../system/programs';
import type { SeatLaunch } from '../agent';
import { resolveLinks } from '../hook/gate';
import { type HookSandboxConfig, seatFolder } from '../hook/seat-folder';
import { differsInFork } from '../terminal/project-settings';
import type { SeatSandbox } from '../terminal/vendor';

const MANAGED_SETTINGS =
  process.platform === 'darwin'
    ? '/Library/Application Support/ClaudeCode/managed-settings.json'
    : '/etc/claude-code/managed-settings.json';

/** On Linux, Claude Code's sandbox puts a device file at each of these paths that is missing. */
export const PLACEHOLDERS = `.bash_profile .bashrc .profile .zprofile .zshrc .ripgreprc .gitconfig
  .gitmodules .idea .vscode .mcp.json .claude/agents .claude/commands .claude/hooks
  .claude/output-styles .claude/routines .claude/skills .claude/workflows .claude/launch.json
  .claude/loop.md .claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json`.split(
  /\s+/,
);

/** The part of Claude Code's settings that affects its sandbox. */
interface Settings {
  readonly permissions?: { readonly defaultMode?: string };
  readonly sandbox?: {
    readonly excludedCommands?: readonly string[];
    readonly filesystem?: { readonly allowWrite?: readonly string[] };
    readonly network?: { readonly allowedDomains?: readonly string[] };
  };
}

/** The user's settings file, if it names the mode that Claude Code starts in. */
export function defaultModeFile(variables: Variables): string | undefined {
  const path = userSettings(variables);
  return readSettings(path).permissions?.defaultMode ? path : undefined;
}

/** Claude Code adds these lists from the user's settings to those that Vis gives it. */
export function sandboxGaps(variables: Variables): string[] {
  return [userSettings(variables), MANAGED_SETTINGS].flatMap((path) => {
    const { excludedCommands, filesystem, network } = readSettings(path).sandbox ?? {};
    const lists = {
      'these commands run outside the sandbox, under your usual permissions': excludedCommands,
      'it can also write in': filesystem?.allowWrite,
      'it can also reach': network?.allowedDomains,
    };
    return Object.entries(lists).flatMap(([gap, list]) =>
      Array.isArray(list) && list.length > 0
        ? [`${gap}: ${list.join(', ')}. To confine that, remove it from "sandbox" in ${path}.`]
        : [],
    );
  });
}

/** Writes the hook's sandbox config, and returns the settings that enable the sandbox. */
export function prepareSandbox(launch: SeatLaunch, sandbox: SeatSandbox): object {
  const { root, cwd, folder } = launch;
  const { writable, readOnly, unreadable, domains } = sandbox.policy;
  const ofProject = [root, cwd].flatMap((project) =>
    ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)),
  );
  const confinesEveryCommand = [userSettings(sandbox.variables), MANAGED_SETTINGS, ...ofProject]
    .map(readSettings)
    .every((settings) => !settings.sandbox?.excludedCommands?.length);
  writeJson(seatFolder(folder).sandbox, {
    writable,
    confinesEveryCommand,
  } satisfies HookSandboxConfig);
  const record = join(root, ENVIRONMENTS);
  // In a rule, an absolute path begins with two slashes.
  const rules = (tool: string, paths: readonly string[]): string[] =>
    paths.flatMap((path) => [`${tool}(/${path})`, `${tool}(/${path}/**)`]);
  return {
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: true,
      allowUnsandboxedCommands: true,
      filesystem: {
        disabled: false,
        allowWrite: writable,
        denyWrite: readOnly,
        denyRead: unreadable,
      },
      network: {
        allowedDomains: domains,
        // Otherwise a tool that sends telemetry would open a dialog that only the terminal shows.
        strictAllowlist: true,
        allowLocalBinding: true,
        allowAllUnixSockets: false,
      },
    },
    permissions: {
      // If the record were one of its working folders, the sandbox would put placeholders there.
      allow: ['Read', ...rules('Edit', [record, resolveLinks(record)])],
      ask: ['Bash(dangerouslyDisableSandbox:true)'],
      deny: [...rules('Read', unreadable), ...rules('Edit', readOnly)],
    },
  };
}

/** Returns arguments that ignore the project's settings if an agent may have changed them. */
export function settingSources(launch: SeatLaunch): string[] {
  const files = ['.claude/settings.json', '.claude/settings.local.json', '.mcp.json'];
  return differsInFork(launch, files) ? ['--setting-sources', 'user'] : [];
}

function userSettings(variables: Variables): string {
  const folder = variables.CLAUDE_CONFIG_DIR ?? join(variables.HOME ?? homedir(), '.claude');
  return join(folder, 'settings.json');
}

/** Claude Code itself reports a file that is not JSON, and uses nothing of it. */
function readSettings(path: string): Settings {
  try {
    return (JSON.parse(readText(path)?.replace(/^\uFEFF/, '') ?? '{}') as Settings | null) ?? {};
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    throw error;
  }
}

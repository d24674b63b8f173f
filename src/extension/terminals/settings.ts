import * as vscode from 'vscode';
import {
  shellEnvironment,
  type ShellVariables,
} from '../../engine/agents/launch/shell-environment';
import { type AgentSettings, VENDORS } from '../../engine/agents/registry';
import type { Host } from '../host';

const PLATFORMS: Readonly<Record<string, string>> = { win32: 'windows', darwin: 'osx' };

/** The editor's own settings for the vendors' agents, as far as the user has set them. */
export function agentSettings(): Record<string, AgentSettings> {
  const settings = vscode.workspace.getConfiguration('vis');
  const given = <T>(key: string): T | undefined => settings.inspect<T>(key)?.globalValue;
  const entries = Object.keys(VENDORS).map((name) => {
    const [command, args] = [
      given<string>(`${name}.command`)?.trim(),
      given<unknown[]>(`${name}.args`),
    ];
    return [
      name,
      { ...(command && { command }), ...(args && { args: args.map(String) }) },
    ] as const;
  });
  return Object.fromEntries(entries);
}

export function unattendedMs(): number {
  const minutes = vscode.workspace.getConfiguration('vis').get('stopUnattendedAfter', 30);
  return Math.min(Math.max(minutes, 0.01), 10_080) * 60_000;
}

/** The environment that the user has in a terminal of their own in `cwd`. */
export function userEnvironment(
  { installation, log }: Host,
  cwd: vscode.Uri,
): Promise<ShellVariables> {
  const base = {
    ...process.env,
    ...terminalVariables(cwd),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'vscode',
    TERM_PROGRAM_VERSION: vscode.version,
  };
  const shell = process.platform === 'win32' ? null : vscode.env.shell || '/bin/sh';
  return shellEnvironment({ shell, node: installation.node, cwd: cwd.fsPath, base }, log);
}

/** `terminal.integrated.env.*`, in which `null` removes a variable. */
function terminalVariables(cwd: vscode.Uri): NodeJS.ProcessEnv {
  const given = vscode.workspace
    .getConfiguration('terminal.integrated.env', cwd)
    .get<Record<string, string | null>>(PLATFORMS[process.platform] ?? 'linux', {});
  const expanded = (value: string): string =>
    value
      .replace(/\$\{env:(\w+)\}/g, (_, name: string) => process.env[name] ?? '')
      .replaceAll('${workspaceFolder}', () => cwd.fsPath);
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [
      name,
      value === null ? undefined : expanded(value),
    ]),
  );
}

import * as vscode from 'vscode';
import type { TerminalSettings } from '../../engine/agents/terminal/provider';
import { shellEnvironment, type Variables } from '../../engine/agents/shell-environment';
import type { TerminalKind } from '../../engine/agents/terminal/sight';
import type { Host } from '../host';

const PLATFORMS: Readonly<Record<string, string>> = { win32: 'windows', darwin: 'osx' };

/** How to run an agent in `cwd` so that it is the one that the user has in a terminal of their own. */
export async function terminalSettings(
  host: Host,
  kind: TerminalKind,
  cwd: vscode.Uri,
): Promise<TerminalSettings> {
  const settings = vscode.workspace.getConfiguration('vis');
  return {
    command: settings.get<string>(`${kind}.command`)?.trim() || kind,
    args: settings.get<unknown[]>(`${kind}.args`, []).map(String),
    env: await userEnvironment(host, cwd),
    unattendedMs:
      Math.min(Math.max(settings.get('stopUnattendedAfter', 30), 0.01), 10_080) * 60_000,
  };
}

export function userEnvironment({ installation, log }: Host, cwd: vscode.Uri): Promise<Variables> {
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

import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { AgentKind, AgentProvider } from '../../engine/agents/agent';
import { installShims, shimFolder } from '../../engine/agents/shims';
import { terminalProvider } from '../../engine/agents/terminal/provider';
import type { Host } from '../host';
import { terminalSettings } from '../terminals/settings';

type Providers = Readonly<Record<AgentKind, () => AgentProvider | Promise<AgentProvider>>>;

export function agentProviders(host: Host, builtIn: AgentProvider): Providers {
  const { home, installation } = host;
  // After an upgrade, agents that are still running must reach this version through the shims.
  if (existsSync(shimFolder(home))) void host.attempt(() => installShims(home, installation));
  const inTerminal = (kind: 'claude' | 'codex') => (): AgentProvider =>
    terminalProvider(kind, {
      home,
      installation,
      settings: async ({ cwd }) => terminalSettings(host, kind, vscode.Uri.file(cwd)),
    });
  return {
    claude: inTerminal('claude'),
    codex: inTerminal('codex'),
    'built-in': () => builtIn,
  };
}

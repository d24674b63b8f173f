import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { AgentSettings } from '../engine/agents/registry';

export const SCRIPTED = 'scripted';
export const SCRIPTED_NOTE = 'a script with no model, for this sample';

export function isSample(): boolean {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.some(({ uri }) => existsSync(join(uri.fsPath, '.vis-sample')));
}

/** In the sample workspace, an agent that needs no account. Its program is Vis's own, never the folder's. */
export function sampleAgents({
  extensionPath,
}: vscode.ExtensionContext): Record<string, AgentSettings> {
  return isSample()
    ? { [SCRIPTED]: { acp: ['node', join(extensionPath, 'media', 'scripted-agent.mjs')] } }
    : {};
}

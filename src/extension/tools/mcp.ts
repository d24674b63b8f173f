import { basename } from 'node:path';
import * as vscode from 'vscode';
import { version } from '../../../package.json';
import type { Host } from '../host';
import { visCommand } from './run-vis';

/** Offers `vis mcp` to VS Code's own agent, once for each folder that may be written. */
export function registerMcp(host: Host): void {
  // Some forks of VS Code have no such API.
  const models = vscode.lm as Partial<typeof vscode.lm> | undefined;
  if (!models?.registerMcpServerDefinitionProvider) return;
  const changed = host.own(new vscode.EventEmitter<void>());
  const announce = (): void => void host.folders.ready.then(() => changed.fire());
  host.own(host.folders.onEngine(announce));
  host.own(vscode.workspace.onDidChangeWorkspaceFolders(() => setImmediate(announce)));

  async function provideMcpServerDefinitions(): Promise<vscode.McpServerDefinition[]> {
    await host.folders.ready;
    const engines = host.folders.all.filter(({ options }) => options.readOnly === undefined);
    return engines.map((engine) => {
      const { command, args, env } = visCommand(host, engine);
      const label = engines.length === 1 ? 'Vis' : `Vis (${basename(engine.root)})`;
      return new vscode.McpStdioServerDefinition(label, command, [...args, 'mcp'], env, version);
    });
  }

  host.own(
    vscode.lm.registerMcpServerDefinitionProvider('vis.record', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
  );
}

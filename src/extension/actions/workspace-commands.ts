import * as vscode from 'vscode';
import { readText, writeText } from '../../engine/system/files';
import { showFile, uriOf } from '../files';
import type { Host } from '../host';
import { onFolder, type Target } from './targets';
import { input } from '../dialogs';

/** The commands that act on a folder as a whole. */
export function registerWorkspaceCommands(host: Host): void {
  const { folders } = host;
  host.command('vis.autoOn', async (given?: Target) =>
    (await folders.pick(given?.root))?.setAuto(true),
  );
  host.command('vis.autoOff', () =>
    Promise.all(folders.all.map((engine) => engine.setAuto(false))),
  );
  host.command('vis.showLog', () => host.log.show());

  onFolder(host, 'vis.switchEnvironment', async (engine) => {
    const { record } = engine.workspace;
    const items = record.environments().map((name) => {
      return { name, label: name, description: name === engine.environment.name ? 'current' : '' };
    });
    const item = await vscode.window.showQuickPick(
      [...items, { name: '', label: '$(add) New Environment…' }],
      { title: 'Switch Environment' },
    );
    const name = item && (item.name || (await input({ title: 'New Environment' })));
    if (!name) return;
    if (!item.name) await record.createEnvironment(name);
    await engine.switchEnvironment(name);
  });

  onFolder(host, 'vis.openSettings', async (engine) => {
    const { record, settingsPath } = engine.environment;
    const path = record.layout.confined(settingsPath);
    if (readText(path) === undefined) await record.locked(() => writeText(path, '{}\n'));
    await showFile(uriOf(engine, settingsPath));
  });
}

import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { putOnPath } from '../engine/agents/launch/on-path';
import type { Host } from './host';
import { escapeLabel } from './escape-label';
import { userEnvironment } from './terminals/settings';

export function registerPutOnPath(host: Host): void {
  host.command('vis.putOnPath', async () => {
    const { home, installation } = host;
    const { file, found } = putOnPath(
      home,
      installation,
      await userEnvironment(host, vscode.Uri.file(dirname(home))),
    );
    const tell =
      found === file ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
    const but = found ? `, but your shell finds ${found} first` : ', which is not on your PATH';
    const rest = found === file ? '.' : `${but}. Add ${dirname(file)} to the start of your PATH.`;
    void tell(escapeLabel(`The vis command is at ${file}${rest}`));
  });
}

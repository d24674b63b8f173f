import * as vscode from 'vscode';
import { VENDORS } from '../../engine/agents/registry';
import type { DoctorReport } from '../../engine/cli/commands/doctor';
import type { Engine } from '../../engine/host/engine';
import { Refusal } from '../../engine/system/errors';
import { showFile, uriOf } from '../files';
import type { Host } from '../host';
import { escapeLabel } from '../escape-label';
import { userEnvironment } from '../terminals/settings';
import { runVis } from './run-vis';
import { onFolder } from '../actions/targets';

interface Item extends vscode.QuickPickItem {
  readonly finding?: DoctorReport['findings'][number];
}

/** Lists what `vis doctor` finds. Choosing a finding opens its file, and the first item fixes. */
export function registerDoctor(host: Host): void {
  onFolder(host, 'vis.doctor', async (engine) => {
    if (!vscode.workspace.isTrusted)
      throw new Refusal('The doctor runs only in a trusted workspace.');
    for (let fix = false; ; fix = true) {
      const { fixed, findings } = await runDoctor(host, engine, fix);
      for (const line of fixed) host.log.info(line);
      const summary = fix ? `Fixed ${fixed.length}. ` : '';
      if (findings.length === 0) {
        return void vscode.window.showInformationMessage(`${summary}The record is sound.`);
      }
      const title = `Doctor: ${summary}${findings.length} to look at`;
      const item = await vscode.window.showQuickPick(itemsOf(findings), {
        title,
        matchOnDetail: true,
      });
      if (!item) return;
      if (item.finding) return show(engine, item.finding);
    }
  });
}

async function runDoctor(host: Host, engine: Engine, fix: boolean): Promise<DoctorReport> {
  const examine = async (): Promise<DoctorReport> => {
    // What is wrong with the config is among the command's findings.
    const all = await engine.agents().catch(() => []);
    const agents = all.filter(({ name }) => Object.hasOwn(VENDORS, name));
    const words = ['doctor', ...agents.map(({ name, command }) => `--${name}=${command}`)];
    const env = await userEnvironment(host, vscode.Uri.file(engine.root));
    return runVis(host, engine, fix ? [...words, '--fix'] : words, { env });
  };
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Vis: examining the record' },
    examine,
  );
}

function itemsOf(findings: DoctorReport['findings']): Item[] {
  const fixable = findings.filter((finding) => finding.fixable).length;
  const items = findings.map((finding) => ({
    finding,
    iconPath: new vscode.ThemeIcon(finding.severity === 'problem' ? 'warning' : 'info'),
    label: escapeLabel(finding.path?.replace(/^\.vis\/environments\//, '') ?? finding.kind),
    description: finding.fixable ? 'can be fixed' : undefined,
    detail: escapeLabel(finding.message),
  }));
  return [...(fixable > 0 ? [{ label: `$(wrench) Fix What Is Safe (${fixable})` }] : []), ...items];
}

async function show(
  engine: Engine,
  { kind, path, line }: NonNullable<Item['finding']>,
): Promise<void> {
  if (kind === 'program')
    await vscode.commands.executeCommand('workbench.action.openSettings', 'vis command');
  if (path === undefined) return;
  if (/\.(md|jsonl?)$/.test(path)) await showFile(uriOf(engine, path), line);
  else await vscode.commands.executeCommand('revealInExplorer', uriOf(engine, path));
}

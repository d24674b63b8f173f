import * as vscode from 'vscode';
import type { ImportReport } from '../../engine/cli/commands/import';
import type { Engine } from '../../engine/host/engine';
import { counted } from '../../engine/system/text';
import { onFolder } from '../actions/targets';
import { askModal, showText, warnModal, withProgress } from '../dialogs';
import type { Host } from '../host';
import { runningSeats } from '../seats/names';
import { runVis } from './run-vis';

const FORMATS = [
  {
    format: 'backlog',
    label: 'Backlog.md',
    detail: 'Tasks, drafts, docs, decisions and milestones',
  },
  {
    format: 'journal',
    label: 'Journal',
    detail: 'environments/<env>/<type>/NNN.md, with JSON headers',
  },
  {
    format: 'tasks',
    label: 'A plan, tasks.md or TODO.md',
    detail: 'From Claude Code, superpowers, spec-kit, Kiro, OpenSpec or your own hand',
    isFile: true,
  },
  {
    format: 'taskmaster',
    label: 'Task Master',
    detail: '.taskmaster/tasks/tasks.json',
    isFile: true,
  },
  { format: 'beads', label: 'Beads', detail: '.beads/issues.jsonl', isFile: true },
  {
    format: 'github',
    label: 'GitHub Issues',
    detail: 'What "gh issue list --json" printed',
    isFile: true,
  },
];

const ASK_AGENT = 'Ask an Agent';

/** Asks for a file or a folder, says what a dry run found, and then imports it. */
export function registerImport(host: Host): void {
  onFolder(host, 'vis.import', async (engine) => {
    const chosen = await vscode.window.showQuickPick(FORMATS, { title: 'Import From' });
    if (!chosen) return;
    const [folder] =
      (await vscode.window.showOpenDialog({
        title: `Import from ${chosen.label}`,
        defaultUri: vscode.Uri.file(engine.root),
        canSelectFiles: !!chosen.isFile,
        canSelectFolders: !chosen.isFile,
      })) ?? [];
    if (!folder) return;

    const run = (title: string, ...flags: string[]): Promise<ImportReport> =>
      withProgress(title, (progress) =>
        runVis<ImportReport>(host, engine, ['import', chosen.format, folder.fsPath, ...flags], {
          onProgress: (line) => progress.report({ message: /\d+ of \d+$/.exec(line)?.[0] }),
        }),
      );
    const planned = await run('Reading', '--dry-run');
    const { ambiguous, imported } = planned;
    if (!ambiguous && imported.length === 0)
      return void showResult('There is nothing new to import.', planned);
    const choice = await (ambiguous
      ? askAboutAmbiguous(ambiguous)
      : confirm(planned, chosen.isFile));
    if (choice === ASK_AGENT) return askAgent(host, engine, folder);
    if (!choice) return;
    const done = await run('Importing', ...(ambiguous ? ['--anyway'] : []));
    void showResult(`Imported ${done.imported.length}.`, done);
  });
}

function confirm(planned: ImportReport, isFile = false): Promise<string | undefined> {
  const question = `Import ${counted(planned.imported.length, isFile ? 'item' : 'file')}?`;
  const detail = `${skippedText(planned)} The ${isFile ? 'file' : 'folder'} is only read.`;
  return askModal(question, detail.trim(), 'Import');
}

function askAboutAmbiguous({
  doubts,
  todos,
}: NonNullable<ImportReport['ambiguous']>): Promise<string | undefined> {
  const anyway = todos > 0 ? [`Import ${counted(todos, 'To-do')} Anyway`] : [];
  const detail = `${doubts.join(' ')} An agent can turn it into an outline for you to approve.`;
  return warnModal('Vis cannot tell which tasks this file means.', detail, ASK_AGENT, ...anyway);
}

async function askAgent(host: Host, engine: Engine, file: vscode.Uri): Promise<void> {
  await runVis(host, engine, ['import', 'tasks', file.fsPath, '--ask-agent']);
  void vscode.window.showInformationMessage('The next free agent will propose the plan to you.');
  const isAnyRunning = runningSeats(host.folders).some(
    ({ root, seat }) => root === engine.root && seat.launch.env === engine.environment.name,
  );
  if (!isAnyRunning) await vscode.commands.executeCommand('vis.start');
}

function skippedText({ present, left_out: leftOut, warnings }: ImportReport): string {
  const counts = Object.entries({
    'imported before': present,
    'left out': leftOut,
    'with a warning': warnings,
  })
    .filter(([, { length }]) => length > 0)
    .map(([what, { length }]) => `${length} ${what}`);
  return counts.length > 0 ? `${counts.join(', ')}.` : '';
}

async function showResult(news: string, report: ImportReport): Promise<void> {
  const lines = [
    ...report.left_out.map(({ file, why }) => `left out: ${file}: ${why}\n`),
    ...report.warnings.map(({ file, why }) => `warning: ${file}: ${why}\n`),
  ];
  const offers = lines.length > 0 ? ['Show Which'] : [];
  const message = `${news} ${skippedText(report)}`.trim();
  if (await vscode.window.showInformationMessage(message, ...offers))
    await showText('plaintext', lines.join(''));
}

import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { errorInEditorWords } from '../../engine/overview/labels';
import { outlineText } from '../../engine/workflow/outline/of-plan';
import { writeOutline } from '../../engine/workflow/outline/write';
import type { Folders } from '../folders';
import { openOutlines, outlineAt } from './document';

const refused = (): never => {
  throw vscode.FileSystemError.NoPermissions('An outline is a view of its plan.');
};

/**
 * Outlines as files, so that saving, undoing and a conflict with an agent's edit work as for any. Their
 * language turns Auto Save off, because a save numbers new lines and hands them to agents.
 */
export class OutlineFiles implements vscode.FileSystemProvider {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;
  /** By address: the outline as it was last seen, and since when. */
  private readonly seen = new Map<string, { text: string; mtime: number }>();
  /** By address: the text from which the user's edits started. */
  private readonly bases = new Map<string, string>();

  constructor(private readonly folders: Folders) {}

  readonly watch = (): vscode.Disposable => new vscode.Disposable(() => undefined);
  readonly readDirectory = (): [] => [];
  readonly createDirectory = (): void => undefined;
  readonly delete = refused;
  readonly rename = refused;

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (uri.path === '/') return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { text, mtime } = await this.load(uri);
    // VS Code sees a conflict only where the size differs, and a tick leaves the length as it was.
    const size = createHash('sha256').update(text).digest().readUInt16BE();
    return { type: vscode.FileType.File, ctime: 0, mtime, size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from((await this.load(uri)).text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const { engine, plan } = outlineAt(this.folders, uri) ?? refused();
    const text = new TextDecoder().decode(content);
    await engine.controller
      .transact((transaction) => {
        const isCurrent =
          this.bases.get(uri.toString()) === outlineText(transaction.environment, plan);
        return writeOutline(transaction, { text, n: plan.ref, isCurrent });
      })
      .catch((error: unknown) => {
        throw new vscode.FileSystemError(errorInEditorWords(error));
      });
  }

  /** Has each open outline that has no edits show the record as it is, with new to-dos numbered. */
  async refresh(): Promise<void> {
    for (const document of openOutlines()) {
      const { uri } = document;
      if (document.isDirty || !outlineAt(this.folders, uri)) continue;
      const now = await this.load(uri);
      if (document.isDirty) continue;
      this.bases.set(uri.toString(), now.text);
      if (now.text === document.getText()) continue;
      now.mtime++;
      this.changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }

  private async load(uri: vscode.Uri): Promise<{ text: string; mtime: number }> {
    await this.folders.ready;
    const found = outlineAt(this.folders, uri);
    if (!found) throw vscode.FileSystemError.FileNotFound(uri);
    const text = outlineText(found.engine.environment, found.plan);
    const last = this.seen.get(uri.toString());
    if (last?.text === text) return last;
    const now = { text, mtime: Math.max(Date.now(), (last?.mtime ?? 0) + 1) };
    this.seen.set(uri.toString(), now);
    return now;
  }
}

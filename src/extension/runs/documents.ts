import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { titled } from '../../engine/overview/labels';
import { labelOf } from '../../engine/record/resource';
import type { Host } from '../host';
import { runVis } from '../tools/run-vis';
import { assertWritable } from '../folders';

export const SCHEME = 'vis-landing';

/** Whose diff a document is part of. */
export interface DiffOf {
  readonly root: string;
  readonly env: string;
  /** The to-do, or for a whole plan the plan. */
  readonly ref: string;
  /** The work that is up for review. `null` for what has landed. */
  readonly work: string | null;
  /** Which of the job's attempts, where it has several. */
  readonly attempt?: number;
}

/** All that a document shows is in its address, so that it comes back after a reload. */
export type DocumentSource =
  | (DiffOf & { readonly is: 'before' | 'after'; readonly file: string; readonly content: string })
  | (DiffOf & { readonly is: 'asked' | 'header'; readonly text: string; readonly since: boolean })
  | {
      readonly is: 'transcript';
      readonly root: string;
      readonly env: string;
      readonly n: string;
      readonly asked: number;
    };

export function uriFor(name: string, source: DocumentSource): vscode.Uri {
  return vscode.Uri.file(join(source.root, name)).with({
    scheme: SCHEME,
    query: JSON.stringify(source),
  });
}

export function sourceOf({ scheme, query }: vscode.Uri): DocumentSource | undefined {
  return scheme === SCHEME && query.startsWith('{')
    ? (JSON.parse(query) as DocumentSource)
    : undefined;
}

export async function transcriptUri(
  host: Host,
  { root, environment }: Engine,
  ref: string,
): Promise<vscode.Uri> {
  const todo = environment.read(ref, 'todo');
  const source = {
    is: 'transcript',
    root,
    env: environment.name,
    n: environment.handle(todo),
    asked: Date.now(),
  } as const;
  // So that a refusal is told as one, and not as a file that cannot be opened.
  await bytesOf(host, source);
  return uriFor(`${titled(labelOf(todo))} transcript.md`, source);
}

async function bytesOf(host: Host, source: DocumentSource): Promise<Uint8Array> {
  if ('text' in source) return Buffer.from(source.text);
  await host.folders.ready;
  const engine = host.folders.at(source.root);
  assertWritable(engine);
  if (source.is === 'transcript') {
    const words = ['todo', 'transcript', source.n, '--env', source.env];
    return Buffer.from((await runVis<{ transcript: string }>(host, engine, words)).transcript);
  }
  const bytes = await engine.forks.read(source.content);
  return bytes.includes(0)
    ? Buffer.from(`Binary, ${bytes.length} bytes (${source.content.slice(0, 7)})`)
    : bytes;
}

/** A file system, since VS Code waits for one as it restores a diff, and for no other provider. */
export function registerDocuments(host: Host): void {
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const read = (uri: vscode.Uri): DocumentSource => {
    const source = sourceOf(uri);
    if (source) return source;
    throw vscode.FileSystemError.FileNotFound(uri);
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: host.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>()).event,
    watch: () => vscode.Disposable.from(),
    stat: (uri) => read(uri) && { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 },
    readFile: (uri) => bytesOf(host, read(uri)),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  host.own(
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
      isCaseSensitive: true,
      isReadonly: true,
    }),
  );
}

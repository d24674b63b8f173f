import * as vscode from 'vscode';
import { linesAt, locate } from '../../engine/resources/comments/anchor';
import { Scheduler } from '../../engine/system/scheduler';
import { untrustedMarkdown } from '../comments/threads';
import type { Host } from '../host';
import { SCHEME, sourceOf } from './documents';
import { headerOf } from './header';
import type { LineComments, PendingLineComment } from './line-comments';

const { Preview } = vscode.CommentMode;

interface DiffThread {
  readonly line: number;
  readonly label: string;
  readonly comment: vscode.Comment & { readonly id?: string };
}

/** Keeps the comment threads in jobs' diffs current: the header, the brief, and pending comments. */
export function registerDiffThreads(host: Host, pending: LineComments): void {
  const { folders } = host;
  const controller = host.own(vscode.comments.createCommentController('vis-job', 'Vis'));
  controller.options = { placeHolder: 'What should change here?' };
  controller.commentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      sourceOf(uri)?.is === 'after' ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
  };

  function threadsIn(document: vscode.TextDocument): DiffThread[] {
    const source = sourceOf(document.uri);
    const engine = folders.all.find(({ root }) => root === source?.root);
    if (engine && source?.is === 'header') {
      const comment = headerOf(engine, source, source.since, pending.on(source).length);
      return comment ? [{ line: 0, label: 'What was done', comment }] : [];
    }
    if (engine && source?.is === 'asked') {
      const brief = engine.workspace.environment(source.env).readIfThere(source.ref)?.body.trim();
      if (!brief) return [];
      const comment = { body: untrustedMarkdown(brief), author: { name: 'To-do' }, mode: Preview };
      return [{ line: 0, label: 'What was asked', comment }];
    }
    if (source?.is !== 'after') return [];
    const own = pending.on(source).filter(({ file }) => file === source.file);
    return own.map((each) => pendingThread(document, each));
  }

  const shown = new Map<string, vscode.CommentThread>();
  function show(key: string, uri: vscode.Uri, { line, label, comment }: DiffThread): void {
    const known = shown.get(key);
    if (known && textOf(known.comments[0]) !== textOf(comment)) known.comments = [comment];
    if (known) return;
    const range = new vscode.Range(line, 0, line, 0);
    const thread = controller.createCommentThread(uri, range, [comment]);
    const collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    shown.set(key, Object.assign(thread, { label, canReply: false, collapsibleState }));
  }

  const scheduler = new Scheduler(() => {
    const keys = new Set<string>();
    for (const document of vscode.workspace.textDocuments) {
      for (const thread of threadsIn(document)) {
        const key = `${document.uri.toString()} ${thread.comment.id}`;
        keys.add(key);
        show(key, document.uri, thread);
      }
    }
    for (const [key, thread] of shown) if (!keys.has(key) && shown.delete(key)) thread.dispose();
  }, host.log);
  for (const on of [folders.onAnyChange, host.needs.onChange, pending.changes.on])
    on(() => scheduler.soon());
  host.own(
    vscode.workspace.onDidOpenTextDocument(({ uri }) => uri.scheme === SCHEME && scheduler.soon()),
  );
}

/** A pending comment follows its lines into a newer version of the work. */
function pendingThread(
  document: vscode.TextDocument,
  { id, text, lines, quote, context }: PendingLineComment,
): DiffThread {
  const whole = document.getText();
  const span = locate(whole, quote, Number.parseInt(lines), context);
  const last = Number((span ? linesAt(whole, span) : lines).split('-').at(-1));
  return {
    line: Math.min(last, document.lineCount) - 1,
    label: span || !quote.trim() ? 'Pending' : 'Pending, and outdated',
    comment: {
      id,
      body: text,
      author: { name: 'You' },
      label: 'goes with Send Back',
      contextValue: 'pending',
      mode: Preview,
    },
  };
}

function textOf(comment: vscode.Comment | undefined): string {
  return typeof comment?.body === 'object' ? comment.body.value : (comment?.body ?? '');
}
